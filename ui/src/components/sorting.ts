export type Sort = { column: string; descending: boolean };

// So that "web-10" follows "web-9".
const ORDER = new Intl.Collator("en", { numeric: true });

/** With no `key`, as they are. */
export function sorted<T>(rows: T[], key?: (row: T) => string | number, descending = false) {
  if (!key) return rows;
  return [...rows].sort((a, b) => (descending ? -1 : 1) * ORDER.compare(String(key(a)), String(key(b))));
}

/** A column's heading goes round: ascending, descending, and the list's own order. */
export function nextSort(sort: Sort | null, column: string): Sort | null {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? null : { column, descending: true };
}
