import { type Ref, useImperativeHandle, useMemo, useRef } from "react";
import type { Change, DiffLine, DiffSection } from "../wire";
import { Lines, type LinesHandle } from "./Lines";
import styles from "./Lines.module.css";

const CHANGES: Record<Change, string> = {
  create: "added",
  delete: "removed",
  update: "changed",
  unchanged: "",
};

export type DiffHandle = { show: (section: DiffSection) => void };

/** All sections as one text. */
export function Diff({ sections, ref }: { sections: DiffSection[]; ref?: Ref<DiffHandle> }) {
  const rows = useMemo(() => sections.flatMap((section) => [section, ...section.lines]), [sections]);
  const lines = useRef<LinesHandle>(null);
  useImperativeHandle(ref, () => ({ show: (section) => lines.current?.show(rows.indexOf(section)) }));
  return <Lines ref={lines} label="Differences" lines={rows} render={row} />;
}

function row(row: DiffSection | DiffLine, index: number) {
  if ("sign" in row) return line(row, index);
  return (
    <h3 key={index} className={styles.heading}>
      {row.title} <span>{CHANGES[row.change]}</span>
    </h3>
  );
}

function line({ sign, number, text }: DiffLine, index: number) {
  return (
    <div key={index} className={styles.line} data-sign={sign} data-number={number}>
      {text}
    </div>
  );
}

/** The few lines of one value. */
export function Excerpt({ lines }: { lines: DiffLine[] }) {
  return <div className={styles.excerpt}>{lines.map(line)}</div>;
}
