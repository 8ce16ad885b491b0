import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, type Ref, useImperativeHandle, useLayoutEffect, useRef } from "react";
import styles from "./Lines.module.css";

const LINE_HEIGHT = 20;

export type LinesHandle = { show: (index: number) => void };

type Props<T> = {
  id?: string;
  label: string;
  lines: T[];
  /** Gives the one element of a line. */
  render: (line: T, index: number) => ReactNode;
  /** Stays at the end as lines arrive, unless the user has scrolled up to read. */
  follows?: boolean;
  ref?: Ref<LinesHandle>;
};

/** Lines of text, in any number. */
export function Lines<T>({ id, label, lines, render, follows = false, ref }: Props<T>) {
  const scroller = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 8,
  });
  useImperativeHandle(ref, () => ({
    show: (index) => scroller.current?.scrollTo({ top: index * LINE_HEIGHT }),
  }));
  useLayoutEffect(() => {
    if (follows && isAtEnd.current) scroller.current?.scrollTo({ top: lines.length * LINE_HEIGHT });
  }, [follows, lines]);
  const items = virtualizer.getVirtualItems();
  return (
    <section
      ref={scroller}
      id={id}
      className={styles.scroller}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < LINE_HEIGHT;
      }}
    >
      <div
        className={styles.lines}
        style={{ height: lines.length * LINE_HEIGHT, paddingTop: items[0]?.start }}
      >
        {items.map(({ index }) => render(lines[index] as T, index))}
      </div>
    </section>
  );
}
