import { useVirtualizer } from "@tanstack/react-virtual";
import { SearchX, SlidersHorizontal } from "lucide-react";
import { useCallback, useMemo, useRef, useState } from "react";
import { Filter } from "../../components/Field";
import { Empty } from "../../components/Placeholder";
import { count } from "../../lib/text";
import type { ValueField } from "../../wire";
import { BindDialog } from "./BindDialog";
import { FieldRow } from "./FieldRow";
import styles from "./Form.module.css";
import { Recipe } from "./Recipe";
import { pin, rowsOf, withOthers } from "./rows";
import type { Editor } from "./useEditing";

type Props = { fields: ValueField[]; editor: Editor; query: string; onQuery: (query: string) => void };

export function Form({ fields, editor, query, onQuery }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [binding, setBinding] = useState<ValueField | null>(null);
  // Rows are put in order anew after any change but typing in one of them.
  const [ordered, setOrdered] = useState({ check: editor.check, query });
  if (ordered.query !== query || (ordered.check !== editor.check && !editor.isTyped)) {
    setOrdered({ check: editor.check, query });
  }
  const rows = useMemo(() => {
    const { check, query } = ordered;
    return rowsOf(withOthers(fields, check?.changed ?? []), pin(fields, check), query);
  }, [fields, ordered]);

  // The first item is the recipe, so that it scrolls away with the rest.
  const virtualizer = useVirtualizer({
    count: rows.length + 1,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index - 1]?.key ?? "", [rows]),
    estimateSize: () => 64,
    overscan: 3,
  });
  // The recipe arrives late, and must come into view and not above it.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ end }, _, { scrollOffset }) =>
    !!scrollOffset && end <= scrollOffset;

  return (
    <div className={styles.form}>
      <div className={styles.bar}>
        <Filter
          label="Search settings"
          controls="settings"
          value={query}
          onChange={(text) => {
            onQuery(text);
            virtualizer.scrollToOffset(0);
          }}
        />
        <span className="muted truncate">
          {count(rows.filter((row) => "field" in row).length, "setting")}
        </span>
      </div>
      <section ref={scroller} id="settings" aria-label="Settings" tabIndex={-1} className={styles.scroller}>
        {rows.length === 0 ? (
          <NoRows query={query} />
        ) : (
          <fieldset disabled={editor.syntax !== null} style={{ height: virtualizer.getTotalSize() }}>
            {virtualizer.getVirtualItems().map(({ key, index, start }) => {
              const row = rows[index - 1];
              return (
                <div key={key} ref={virtualizer.measureElement} data-index={index} style={{ top: start }}>
                  {!row && !query && <Recipe editor={editor} />}
                  {row && "heading" in row && <h3 className={styles.heading}>{row.heading}</h3>}
                  {row && "field" in row && (
                    <FieldRow field={row.field} editor={editor} onBind={() => setBinding(row.field)} />
                  )}
                </div>
              );
            })}
          </fieldset>
        )}
      </section>
      {binding && <BindDialog field={binding} editor={editor} onClose={() => setBinding(null)} />}
    </div>
  );
}

function NoRows({ query }: { query: string }) {
  return query ? (
    <Empty icon={SearchX} title="No setting matches">
      A key that the chart does not list can still be set in the YAML.
    </Empty>
  ) : (
    <Empty icon={SlidersHorizontal} title="This chart lists no settings">
      Anything that its templates read can be set in the YAML.
    </Empty>
  );
}
