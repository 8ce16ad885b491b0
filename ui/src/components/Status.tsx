import { CircleCheck, CircleMinus, Clock, LoaderCircle, OctagonX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Status.module.css";

export type Tone = "good" | "warning" | "bad" | "busy" | "waiting" | "neutral";

// Each tone has its own shape, so colour is never the only sign.
const ICONS = {
  good: CircleCheck,
  warning: TriangleAlert,
  bad: OctagonX,
  busy: LoaderCircle,
  waiting: Clock,
  neutral: CircleMinus,
};

/** `label` is for an icon that stands without words beside it. */
export function StatusIcon({ tone, label }: { tone: Tone; label?: string }) {
  const Icon = ICONS[tone];
  return (
    <Icon className={styles[tone]} role={label && "img"} aria-label={label} aria-hidden={!label}>
      {label && <title>{label}</title>}
    </Icon>
  );
}

export function Status({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className={styles.status}>
      <StatusIcon tone={tone} />
      <span className="truncate">{children}</span>
    </span>
  );
}

export function Spinner() {
  return <LoaderCircle className={styles.spin} />;
}

type BadgeProps = { tone?: "accent" | "good" | "warning" | "bad" | "neutral"; children: ReactNode };

export function Badge({ tone = "neutral", children }: BadgeProps) {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}
