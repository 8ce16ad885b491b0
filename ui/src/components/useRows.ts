import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useMemo, useRef, useState } from "react";

type Options<T> = {
  id: string;
  rows: T[];
  rowKey: (row: T) => string;
  rowHeight: number;
  /** The height of a sticky header above the rows. */
  headHeight?: number;
  onOpen: (row: T) => void;
  /** The key of the row where the cursor starts. */
  initial?: string;
};

/**
 * Virtual rows under a keyboard cursor. Focus stays on the container, since a focused row could be
 * unmounted by scrolling. The cursor follows a key, so it holds its row while a live list reorders.
 */
export function useRows<T>({ id, rows, rowKey, rowHeight, headHeight = 0, onOpen, initial }: Options<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [cursorKey, setCursorKey] = useState(initial);
  const cursor = useMemo(
    () =>
      Math.max(
        0,
        rows.findIndex((row) => rowKey(row) === cursorKey),
      ),
    [rows, rowKey, cursorKey],
  );
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    paddingStart: headHeight,
    scrollPaddingStart: headHeight,
    overscan: 12,
  });
  const items = virtualizer.getVirtualItems();

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight) - 1;
    const all = rows.length;
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: all,
      Home: -all,
    };
    const opens = event.key === "Enter" || event.key === " ";
    const move = opens ? 0 : moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const index = Math.min(Math.max(cursor + move, 0), all - 1);
    const row = rows[index];
    if (row === undefined) return;
    setCursorKey(rowKey(row));
    virtualizer.scrollToIndex(index);
    if (opens) onOpen(row);
  }

  return {
    scroller,
    /** The room that stands in for the rows above and below those rendered. */
    above: (items[0]?.index ?? 0) * rowHeight,
    below: (rows.length - 1 - (items.at(-1)?.index ?? -1)) * rowHeight,
    containerProps: {
      id,
      tabIndex: 0,
      onKeyDown,
      "aria-activedescendant": items.some(({ index }) => index === cursor) ? `${id}-${cursor}` : undefined,
    },
    visible: items.map(({ index }) => {
      const row = rows[index] as T;
      const key = rowKey(row);
      const onClick = () => {
        setCursorKey(key);
        onOpen(row);
      };
      const props = {
        id: `${id}-${index}`,
        style: { height: rowHeight },
        "data-cursor": index === cursor,
        onClick,
      };
      return { row, key, index, props };
    }),
  };
}
