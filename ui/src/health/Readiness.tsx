import { StatusIcon } from "../components/Status";
import type { ObjectHealth } from "../wire";
import styles from "./Health.module.css";
import { counts } from "./tones";

/** All the objects in one bar. */
export function Readiness({ objects }: { objects: ObjectHealth[] }) {
  const wanted = objects.filter((object) => counts(object) && object.health !== "unknown");
  const ready = wanted.filter(({ health }) => health === "ready").length;
  if (wanted.length === 0) return null;
  return (
    <span className={styles.readiness}>
      {wanted.some(({ health }) => health === "failing") && (
        <StatusIcon tone="warning" label="An object is failing" />
      )}
      <span className={styles.track}>
        <span style={{ width: `${(100 * ready) / wanted.length}%` }} />
      </span>
      {ready}/{wanted.length} ready
    </span>
  );
}
