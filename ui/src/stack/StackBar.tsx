import { X } from "lucide-react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import { useInventory } from "../shell/inventory";
import type { Route } from "../shell/route";
import styles from "../shell/StatusBar.module.css";
import { stop } from "./operations";
import { headline, isChanging, showStack, toneOf } from "./runs";

/** The runs of stacks that are not on screen. */
export function StackBar({ route }: { route: Route }) {
  const { clusters } = useInventory();
  const runs = (useCall("stack_runs", {}).data ?? []).flatMap((run) => {
    const cluster = clusters.find(({ id }) => id === run.cluster);
    const isItsPage =
      route.at === "cluster"
        ? route.id === run.cluster
        : route.at === "context" && route.context === cluster?.context;
    return isItsPage && "tab" in route && route.tab === "Stack" ? [] : [{ run, cluster }];
  });
  if (runs.length === 0) return null;
  return (
    <section className={styles.bar} aria-label="Stacks" aria-live="polite">
      {runs.map(({ run, cluster }) => (
        <div key={run.id} className={styles.install}>
          <button type="button" className={styles.open} onClick={() => cluster && showStack(cluster)}>
            <Status tone={toneOf(run)}>
              Stack on {cluster?.name ?? run.target}: {headline(run)}
            </Status>
          </button>
          {!isChanging(run) && (
            <Button variant="quiet" icon={X} aria-label="Dismiss the stack's run" onClick={() => stop(run)} />
          )}
        </div>
      ))}
    </section>
  );
}
