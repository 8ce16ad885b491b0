import { Card } from "../components/Page";
import { StatusIcon } from "../components/Status";
import type { Workload } from "../wire";
import styles from "./Release.module.css";

export function Workloads({ workloads }: { workloads: Workload[] }) {
  return (
    <Card>
      {workloads.map(({ kind, namespace, name, ready, wanted, trouble }) => (
        <div key={`${kind}/${namespace}/${name}`} className={styles.workload}>
          <StatusIcon tone={trouble ? "warning" : ready >= wanted ? "good" : "busy"} />
          <span className="truncate" title={`${namespace}/${name}`}>
            {name} <span className={styles.kind}>{kind}</span>
          </span>
          <span className="muted">
            {ready}/{wanted} ready
          </span>
          {trouble && <p className={styles.trouble}>{trouble}</p>}
        </div>
      ))}
    </Card>
  );
}

/** All of them in one bar. */
export function Readiness({ workloads }: { workloads: Workload[] }) {
  const wanted = workloads.reduce((sum, each) => sum + each.wanted, 0);
  const ready = workloads.reduce((sum, each) => sum + Math.min(each.ready, each.wanted), 0);
  if (wanted === 0) return null;
  return (
    <span className={styles.readiness}>
      {workloads.some(({ trouble }) => trouble) && (
        <StatusIcon tone="warning" label="A workload is in trouble" />
      )}
      <span className={styles.track}>
        <span style={{ width: `${(100 * ready) / wanted}%` }} />
      </span>
      {ready}/{wanted} ready
    </span>
  );
}
