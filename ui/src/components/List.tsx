import type { ReactNode } from "react";
import styles from "./List.module.css";
import { useRows } from "./useRows";

type Props<T> = {
  id: string;
  label: string;
  rows: T[];
  rowKey: (row: T) => string;
  /** The key of the chosen row. */
  selected: string | undefined;
  onSelect: (row: T) => void;
  render: (row: T) => { title: string; aside?: ReactNode; subtitle: ReactNode };
};

/** A list of any length, to choose one row from. */
export function List<T>({ label, selected, onSelect, render, ...options }: Props<T>) {
  const { scroller, above, below, containerProps, visible } = useRows({
    ...options,
    rowHeight: 48,
    onOpen: onSelect,
    initial: selected,
  });
  return (
    <div ref={scroller} role="listbox" aria-label={label} className={styles.list} {...containerProps}>
      <div style={{ paddingTop: above, paddingBottom: below }}>
        {visible.map(({ row, key, index, props }) => {
          const { title, aside, subtitle } = render(row);
          return (
            // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus and names its active option.
            <div
              key={key}
              role="option"
              className={styles.option}
              aria-selected={key === selected}
              aria-posinset={index + 1}
              aria-setsize={options.rows.length}
              {...props}
            >
              <span className="truncate" title={title}>
                {title}
              </span>
              <span className={styles.aside}>{aside}</span>
              <span className={styles.subtitle}>{subtitle}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
