import { X } from "lucide-react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import { navigate } from "../shell/route";
import styles from "../shell/StatusBar.module.css";
import { tally } from "./Resources";
import { dismissRun, folderInView, toneOf } from "./state";

/** Terraform runs that are not on screen. */
export function RunsBar() {
  const inView = folderInView.useValue();
  const runs = useCall("runs", {}).data?.filter(({ folder }) => folder !== inView);
  if (!runs?.length) return null;
  return (
    <section className={styles.bar} aria-label="Terraform runs" aria-live="polite">
      {runs.map((run) => (
        <div key={run.folder} className={styles.install}>
          <button
            type="button"
            className={styles.open}
            onClick={() => navigate({ at: "module", folder: run.folder })}
          >
            <Status tone={toneOf(run)}>{run.headline}</Status>
            {run.phase.is === "applying" && run.resources.length > 0 && (
              <span className="muted">{tally(run.resources)}</span>
            )}
          </button>
          {run.finished && (
            <Button variant="quiet" icon={X} aria-label="Dismiss the run" onClick={() => dismissRun(run)} />
          )}
        </div>
      ))}
    </section>
  );
}
