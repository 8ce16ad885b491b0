import { X } from "lucide-react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import { Readiness } from "../health/Readiness";
import { isRunning, TONES } from "../wizard/installs";
import { dismissInstall, showInstall } from "../wizard/store";
import styles from "./StatusBar.module.css";

/** Installs that are running, or have finished and not been dismissed. */
export function StatusBar() {
  const installs = useCall("installs", {}).data;
  if (!installs?.length) return null;
  return (
    <section className={styles.bar} aria-label="Installs" aria-live="polite">
      {installs.map((install) => (
        <div key={install.id} className={styles.install}>
          <button type="button" className={styles.open} onClick={() => showInstall(install)}>
            <Status tone={TONES[install.state]}>
              {install.headline} on {install.context}
            </Status>
            {isRunning(install) && <Readiness objects={install.objects} />}
          </button>
          {!isRunning(install) && (
            <Button
              variant="quiet"
              icon={X}
              aria-label={`Dismiss ${install.name}`}
              onClick={() => dismissInstall(install.id)}
            />
          )}
        </div>
      ))}
    </section>
  );
}
