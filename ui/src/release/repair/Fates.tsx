import { Badge } from "../../components/Status";
import { dotted } from "../../lib/text";
import type { Fate } from "../../wire";
import styles from "./Repair.module.css";

const OUTCOMES = {
  delete: { tone: "bad", label: "Delete" },
  keep: { tone: "good", label: "Keep" },
  run: { tone: "accent", label: "Run" },
} as const;

/** What goes, what stays, and the hooks that run. */
export function Fates({ fates }: { fates: Fate[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <ul className={styles.fates} aria-label="What happens to each object" tabIndex={0}>
      {fates.map(({ kind, name, outcome, note }) => (
        <li key={dotted(kind, name, note)}>
          <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Badge>
          <span className="truncate" title={`${kind} ${name}`}>
            {name} <span className="muted">{kind}</span>
          </span>
          <span className="muted truncate" title={note}>
            {note}
          </span>
        </li>
      ))}
    </ul>
  );
}
