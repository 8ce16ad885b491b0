import { Card, Section } from "../components/Page";
import { Badge, StatusIcon } from "../components/Status";
import { useNow } from "../lib/hooks";
import { stopwatch } from "../lib/time";
import type { ResourceProgress, TerraformAction } from "../wire";
import styles from "./Terraform.module.css";

const ACTIONS = {
  delete: ["Destroy", "bad"],
  replace: ["Replace", "bad"],
  forget: ["Forget", "warning"],
  update: ["Update", "warning"],
  create: ["Create", "good"],
  import: ["Import", "accent"],
  move: ["Move", "neutral"],
  read: ["Read", "neutral"],
} as const;

/** In the order in which they are listed. */
const STATES = {
  failed: ["Failed", "bad"],
  running: ["Running", "busy"],
  waiting: ["Not started", "neutral"],
  done: ["Done", "good"],
} as const;
const ORDER = Object.keys(STATES);

export function ActionBadge({ action }: { action: TerraformAction }) {
  const [word, tone] = ACTIONS[action];
  return (
    <span className={styles.action}>
      <Badge tone={tone}>{word}</Badge>
    </span>
  );
}

export function Resources({ resources }: { resources: ResourceProgress[] }) {
  if (resources.length === 0) return null;
  const sorted = [...resources].sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
  return (
    <Section title="Resources" aside={<span className="muted">{tally(resources)}</span>}>
      <Card>
        {sorted.map(({ address, action, state, started, finished }) => (
          <div key={address} className={styles.row}>
            <StatusIcon tone={STATES[state][1]} label={STATES[state][0]} />
            <ActionBadge action={action} />
            <code className="truncate" title={address}>
              {address}
            </code>
            <span className={styles.aside}>{started && <Elapsed from={started} to={finished} />}</span>
          </div>
        ))}
      </Card>
    </Section>
  );
}

export function tally(resources: ResourceProgress[]) {
  return `${resources.filter(({ state }) => state === "done").length} of ${resources.length} done`;
}

export function Elapsed({ from, to }: { from: string; to: string | null }) {
  return to ? stopwatch((Date.parse(to) - Date.parse(from)) / 1000) : <Ticking from={from} />;
}

function Ticking({ from }: { from: string }) {
  return stopwatch((useNow(1000) - Date.parse(from)) / 1000);
}
