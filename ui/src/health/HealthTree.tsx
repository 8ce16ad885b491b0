import { ChevronRight } from "lucide-react";
import { Card } from "../components/Page";
import { StatusIcon, type Tone } from "../components/Status";
import { count, dotted } from "../lib/text";
import type { ObjectHealth, Trouble } from "../wire";
import styles from "./Health.module.css";
import { counts, HEALTH_TONES } from "./tones";

type Props = {
  objects: ObjectHealth[];
  /** Helm is at work, so what is missing is yet to come. */
  running?: boolean;
  /** False where the page already explains the trouble. */
  explains?: boolean;
};

/** Objects with their pods, and why any is not ready. Those that only need to exist are folded away. */
export function HealthTree({ objects, ...options }: Props) {
  const isQuiet = (object: ObjectHealth) =>
    object.health === "ready" ? !object.summary : object.health === "missing" && !counts(object);
  const quiet = objects.filter(isQuiet);
  const folds = quiet.length > 3;
  const shown = [...objects.filter((object) => !isQuiet(object)), ...(folds ? [] : quiet)];
  const failing = (object: ObjectHealth) => Number(object.health === "failing");
  const rows = (objects: ObjectHealth[]) =>
    objects.map((object) => (
      <Branch key={dotted(object.kind, object.namespace, object.name)} object={object} {...options} />
    ));
  return (
    <Card>
      {rows(shown.sort((a, b) => failing(b) - failing(a)))}
      {folds && (
        <details className={styles.branch}>
          <summary className={styles.row}>
            <ChevronRight className={styles.chevron} />
            <span className="muted truncate">
              {count(quiet.length, "more object")}: {[...new Set(quiet.map(({ kind }) => kind))].join(", ")}
            </span>
          </summary>
          <div className={styles.children}>{rows(quiet)}</div>
        </details>
      )}
    </Card>
  );
}

function Branch({ object, running, explains = true }: { object: ObjectHealth } & Omit<Props, "objects">) {
  const { health, pods, trouble } = object;
  const line = <Line object={object} running={running} />;
  return (
    <div>
      {pods.length === 0 ? (
        <div className={styles.row}>{line}</div>
      ) : (
        <details className={styles.branch} open={health === "failing"}>
          <summary className={styles.row}>
            {line}
            <ChevronRight className={styles.chevron} />
          </summary>
          <div className={styles.children}>
            {pods.map((pod) => (
              <div key={pod.name} className={styles.row}>
                <Line object={pod} />
              </div>
            ))}
          </div>
        </details>
      )}
      {explains && trouble && (
        <div className={styles.explained}>
          <Cause trouble={trouble} />
        </div>
      )}
    </div>
  );
}

function Line({ object, running }: { object: ObjectHealth; running?: boolean }) {
  const { kind, namespace, name, hooks, health } = object;
  const isAbsent = health === "missing" && (running || !counts(object));
  const tone: Tone = isAbsent ? "neutral" : HEALTH_TONES[health];
  const summary = isAbsent ? (counts(object) ? "Waiting" : "Not running") : object.summary;
  return (
    <>
      <StatusIcon tone={tone} label={isAbsent ? "absent" : health} />
      <span className="truncate" title={dotted(namespace, name)}>
        {name}{" "}
        <span className={styles.kind}>{dotted(kind, hooks.length > 0 && `${hooks.join(", ")} hook`)}</span>
      </span>
      <span className={styles.summary}>{summary}</span>
    </>
  );
}

/** The cause, the event behind it, and the last lines of a container that crashed. */
export function Cause({ trouble: { message, event, log } }: { trouble: Trouble }) {
  return (
    <div className={styles.cause}>
      <p>{message}</p>
      {event && <p className="muted">{event}</p>}
      {log.length > 0 && <pre>{log.join("\n")}</pre>}
    </div>
  );
}
