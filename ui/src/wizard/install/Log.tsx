import { useLayoutEffect, useRef } from "react";
import { CopyButton } from "../../components/Button";
import { stopwatch } from "../../lib/time";
import type { LogLine } from "../../wire";
import styles from "./Log.module.css";

export function Log({ lines, running }: { lines: LogLine[]; running: boolean }) {
  const scroller = useRef<HTMLDivElement>(null);
  // Follow the end, unless the user has scrolled up to read.
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  return (
    <section className={styles.log}>
      <div className={styles.head}>
        <h2>Helm output</h2>
        <CopyButton text={lines.map(({ text }) => text).join("\n")} label="Copy Helm output" />
      </div>
      <div
        ref={scroller}
        className={styles.lines}
        role="log"
        aria-label="Helm output"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {lines.length === 0 && (
          <p className="muted">{running ? "Waiting for Helm…" : "Helm printed nothing."}</p>
        )}
        {lines.map(({ seconds, level, text }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the log only grows at its end.
          <div key={index} className={styles.line} data-level={level}>
            <span className="muted">{stopwatch(seconds)}</span>
            <pre>
              {level !== "info" && !text.toLowerCase().startsWith(level) && `${level}: `}
              {text}
            </pre>
          </div>
        ))}
      </div>
    </section>
  );
}
