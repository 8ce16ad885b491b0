import { Info } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "../wire";
import styles from "./Notice.module.css";
import { StatusIcon } from "./Status";

type Tone = "info" | "good" | "warning" | "bad" | "busy";
type Props = { tone: Tone; title: ReactNode; children?: ReactNode; actions?: ReactNode };

export function Notice({ tone, title, children, actions }: Props) {
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      {tone === "info" ? <Info /> : <StatusIcon tone={tone} />}
      <div className={styles.text}>
        <p className={styles.title}>{title}</p>
        {children}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}

/** A problem beside content that still stands. `children` are its next steps. */
export function ProblemNotice(props: {
  problem: Problem;
  tone?: Tone;
  expanded?: boolean;
  children?: ReactNode;
}) {
  const { problem, tone = "bad", expanded, children } = props;
  return (
    <Notice tone={tone} title={problem.message} actions={children}>
      {problem.hint && <p>{problem.hint}</p>}
      <ProblemDetail problem={problem} expanded={expanded} />
    </Notice>
  );
}

export function ProblemDetail({ problem, expanded }: { problem: Problem; expanded?: boolean }) {
  if (!problem.detail) return null;
  return (
    <details className={styles.detail} open={expanded}>
      <summary>Details</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <pre tabIndex={0}>{problem.detail}</pre>
    </details>
  );
}
