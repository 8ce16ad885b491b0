import { Circle, CircleDashed, CircleOff, Triangle } from "lucide-react";
import { cx } from "../lib/text";
import type { Context } from "../wire";
import styles from "./Cluster.module.css";

/** Dashed until connected, then solid; a triangle for production, as in the tray. It says nothing of health. */
export function ClusterMark({ context }: { context?: Context }) {
  if (!context) return <CircleDashed className="muted" />;
  if (context.gone) return <CircleOff className="muted" />;
  if (!context.production) return <Circle className={styles.mark} />;
  return (
    <Triangle className={cx(styles.mark, styles.production)} role="img" aria-label="Production">
      <title>Production</title>
    </Triangle>
  );
}
