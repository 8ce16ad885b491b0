import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { toProblem } from "../backend/problem";
import { cx } from "../lib/text";
import styles from "./Button.module.css";
import { Spinner } from "./Status";
import { toastProblem } from "./Toasts";

type Props = ComponentProps<"button"> & {
  variant?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Ignores presses, but unlike `disabled` keeps the focus. */
  busy?: boolean;
};

export function Button({ variant = "plain", icon: Icon, busy, children, onClick, ...props }: Props) {
  return (
    <button
      type="button"
      className={cx(styles.button, styles[variant], !children && styles.square)}
      title={props["aria-label"]}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...props}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** An icon alone, unless `spelled`. */
export function CopyButton({ text, label, spelled }: { text: string; label: string; spelled?: boolean }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch (error) {
      toastProblem({
        ...toProblem(error),
        message: "The clipboard refused.",
        hint: "Select the text and copy it.",
      });
    }
  }
  return (
    <Button
      variant={spelled ? "plain" : "quiet"}
      icon={copied ? Check : Copy}
      aria-label={copied ? "Copied" : label}
      onClick={copy}
    >
      {spelled && label}
    </Button>
  );
}
