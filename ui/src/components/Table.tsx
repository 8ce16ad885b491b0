import type { ReactNode, SyntheticEvent } from "react";
import styles from "./Table.module.css";
import { useRows } from "./useRows";

export type Column<T> = {
  title: string;
  width?: number | string;
  /** Its cells hold controls of their own, whose clicks and keys do not open the row. Its title is not shown. */
  controls?: boolean;
  cell: (row: T) => ReactNode;
};

const stop = (event: SyntheticEvent) => event.stopPropagation();
const OWN_EVENTS = { className: styles.controls, onClick: stop, onKeyDown: stop };

type Props<T> = {
  id: string;
  label: string;
  columns: Column<T>[];
  rows: T[];
  rowKey: (row: T) => string;
  onOpen: (row: T) => void;
};

/** A table of any length, whose rows open on a click or Enter. */
export function Table<T>({ label, columns, ...options }: Props<T>) {
  const headHeight = 32;
  const { scroller, above, below, containerProps, visible } = useRows({
    ...options,
    rowHeight: 36,
    headHeight,
  });
  return (
    <div ref={scroller} className={styles.scroller}>
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA allows a table to be a grid.
        role="grid"
        aria-label={label}
        aria-rowcount={options.rows.length + 1}
        className={styles.table}
        {...containerProps}
      >
        <thead>
          <tr style={{ height: headHeight }} aria-rowindex={1}>
            {columns.map(({ title, width, controls }) => (
              <th key={title} style={{ width }} aria-label={title}>
                {!controls && title}
              </th>
            ))}
          </tr>
        </thead>
        <Spacer height={above} />
        <tbody>
          {visible.map(({ row, key, index, props }) => (
            <tr key={key} className={styles.row} aria-rowindex={index + 2} {...props}>
              {columns.map(({ title, cell, controls }) => (
                <td key={title} className="truncate" {...(controls && OWN_EVENTS)}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        <Spacer height={below} />
      </table>
    </div>
  );
}

function Spacer({ height }: { height: number }) {
  if (height === 0) return null;
  return (
    <tbody aria-hidden>
      <tr>
        <td style={{ height }} />
      </tr>
    </tbody>
  );
}
