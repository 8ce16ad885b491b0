import { Notice, ProblemNotice } from "../components/Notice";
import type { Problem } from "../wire";
import styles from "./Stack.module.css";

/** Faults in a stack's files come one to a line, and read best as a list. */
export function Trouble({ problem }: { problem: Problem }) {
  const lines = problem.message.split("\n");
  if (problem.code !== "invalid" || lines.length === 1) {
    return <ProblemNotice problem={problem} tone={problem.code === "cancelled" ? "warning" : "bad"} />;
  }
  return (
    <Notice tone="bad" title="The stack has faults">
      <ul className={styles.notes}>
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Notice>
  );
}
