import { Dialog as Base } from "@base-ui/react/dialog";
import type { ReactNode } from "react";
import { cx } from "../lib/text";
import styles from "./Dialog.module.css";

type Props = {
  open: boolean;
  onClose: () => void;
  title: string;
  description: string;
  wide?: boolean;
  children?: ReactNode;
  actions: ReactNode;
};

export function Dialog({ open, onClose, title, description, wide, children, actions }: Props) {
  return (
    <Base.Root open={open} onOpenChange={(next) => next || onClose()}>
      <Base.Portal>
        <Base.Backdrop className={styles.backdrop} />
        <Base.Popup className={cx(styles.popup, styles.prompt, wide && styles.wide)}>
          <Base.Title>{title}</Base.Title>
          <Base.Description className="muted">{description}</Base.Description>
          {children && <div className={styles.content}>{children}</div>}
          <div className={styles.actions}>{actions}</div>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
