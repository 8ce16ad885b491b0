import { Autocomplete } from "@base-ui/react/autocomplete";
import { useState } from "react";
import { useCall } from "../backend/queries";
import { cx } from "../lib/text";
import { LITERAL } from "./Field";
import styles from "./Field.module.css";

type Props = { id: string; context: string; value: string; onChange: (namespace: string) => void };

/** Suggests the cluster's namespaces, but takes any: the user may be unable to list them, or want a new one. */
export function NamespaceInput({ id, context, value, onChange }: Props) {
  const namespaces = useCall("namespaces", { context }, { staleTime: 0 });
  const [wanted, setWanted] = useState(false);
  const names = namespaces.data ?? [];
  // Once the text is a whole name there is nothing left to complete.
  const items = names.includes(value) ? [] : names.filter((name) => name.includes(value)).slice(0, 50);
  return (
    <Autocomplete.Root
      mode="none"
      items={items}
      // An open popup hides the page from screen readers, even when it is empty.
      open={wanted && items.length > 0}
      onOpenChange={(open) => setWanted(open)}
      value={value}
      onValueChange={(text, { reason }) => reason === "escape-key" || onChange(text)}
    >
      <Autocomplete.Input
        id={id}
        className={styles.input}
        placeholder="default"
        onBlur={() => items.length > 0 || setWanted(false)}
        {...LITERAL}
      />
      <Autocomplete.Portal>
        <Autocomplete.Positioner sideOffset={4} className={styles.positioner}>
          <Autocomplete.Popup className={styles.suggestions}>
            <Autocomplete.List aria-label="Namespaces">
              {(name: string) => (
                <Autocomplete.Item key={name} value={name} className={cx("truncate", styles.suggestion)}>
                  {name}
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
          </Autocomplete.Popup>
        </Autocomplete.Positioner>
      </Autocomplete.Portal>
    </Autocomplete.Root>
  );
}
