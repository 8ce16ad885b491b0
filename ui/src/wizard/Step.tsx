// The frame that the four steps share.
import type { ReactNode } from "react";
import styles from "./Step.module.css";

const takeFocus = (heading: HTMLElement | null) => heading?.focus();

type Props = { title: string; aside?: ReactNode; back?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Step({ title, aside, back, actions, children }: Props) {
  return (
    <>
      <header className={styles.header}>
        {/* The button that led here is gone, so the keyboard starts again from the top. */}
        <h1 className="truncate" title={title} tabIndex={-1} ref={takeFocus}>
          {title}
        </h1>
        {aside}
      </header>
      <div className={styles.content}>{children}</div>
      <footer className={styles.footer}>
        <div>{back}</div>
        <div className={styles.actions}>{actions}</div>
      </footer>
    </>
  );
}

/** Two panes side by side, the first narrow. */
export function Split({ start, end }: { start: ReactNode; end: ReactNode }) {
  return (
    <div className={styles.split}>
      <div>{start}</div>
      <div>{end}</div>
    </div>
  );
}

/** What stands above a `Split`. */
export function Lead({ children }: { children: ReactNode }) {
  return <div className={styles.lead}>{children}</div>;
}
