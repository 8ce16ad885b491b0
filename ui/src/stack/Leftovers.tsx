import { Notice } from "../components/Notice";
import { Card, Section } from "../components/Page";
import { Tick } from "../components/Setting";
import { Badge } from "../components/Status";
import { dotted } from "../lib/text";
import type { Leftover, StackRun } from "../wire";
import styles from "./Stack.module.css";

type Props = { run: StackRun; also: string[]; onChange: (also: string[]) => void };

/** What Terraform does not know of: to choose from before a teardown, and what is left after it. */
export function Leftovers({ run: { phase, leftovers }, also, onChange }: Props) {
  if (phase !== "planned" && phase !== "succeeded") return null;
  const choosing = phase === "planned";
  if (leftovers.length === 0) {
    const title = choosing
      ? "The cluster has no load balancer or volume that Terraform does not know of"
      : "Ready for terraform destroy";
    return <Notice tone="good" title={title} />;
  }
  return (
    <Section
      title={choosing ? "Terraform does not know of these" : "These would outlive terraform destroy"}
      aside={choosing && <span className="muted">Tick what else to delete</span>}
    >
      <Card>
        {leftovers.map((leftover) => {
          const { id, kind, object, step, detail } = leftover;
          const goes = choosing && (goesWithStack(leftover) || also.includes(id));
          return (
            <div key={id} className={styles.item}>
              {choosing && (
                <Tick
                  id={id}
                  checked={goes}
                  aria-disabled={goesWithStack(leftover)}
                  onChange={(on) => onChange(on ? [...also, id] : also.filter((other) => other !== id))}
                />
              )}
              <label htmlFor={id} className="truncate">
                {object.name}
              </label>
              <span className={styles.about}>
                {dotted(
                  kind === "volume" ? "Volume" : "Load balancer",
                  object.namespace,
                  detail,
                  step ? `of ${step}` : "not the stack's",
                )}
              </span>
              <Badge tone={goes ? "bad" : "neutral"}>
                {goes ? (kind === "volume" ? "Delete with its data" : "Delete") : "Keep"}
              </Badge>
            </div>
          );
        })}
      </Card>
    </Section>
  );
}

export const goesWithStack = ({ kind, step }: Leftover) => kind === "load-balancer" && step !== null;
