import { Autocomplete } from "@base-ui/react/autocomplete";
import { Dialog } from "@base-ui/react/dialog";
import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import dialog from "../components/Dialog.module.css";
import { LITERAL } from "../components/Field";
import { createStore } from "../lib/store";
import { cx } from "../lib/text";
import { type Action, useActions } from "./actions";
import styles from "./Palette.module.css";
import { rank } from "./rank";

const MAC = navigator.userAgent.includes("Macintosh");
export const SHORTCUT = MAC ? "⌘K" : "Ctrl K";

const shown = createStore(false);
export const openPalette = () => shown.set(true);

export function Palette() {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key.toLowerCase() !== "k" || event.shiftKey || !(MAC ? event.metaKey : event.ctrlKey)) return;
      event.preventDefault();
      shown.set(!shown.get());
    };
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <Dialog.Root open={shown.useValue()} onOpenChange={(open) => shown.set(open)}>
      <Dialog.Portal>
        <Dialog.Backdrop className={dialog.backdrop} />
        <Dialog.Popup className={cx(dialog.popup, styles.palette)} aria-label="Command palette">
          <Actions />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Actions() {
  const [query, setQuery] = useState("");
  const found = rank(useActions(), query).slice(0, 50);
  return (
    <Autocomplete.Root
      inline
      open
      mode="none"
      items={found}
      itemToStringValue={(action: Action) => action.title}
      value={query}
      onValueChange={(text, { reason }) => reason === "item-press" || setQuery(text)}
      autoHighlight="always"
      keepHighlight
    >
      <div className={styles.search}>
        <Search />
        <Autocomplete.Input
          aria-label="Search"
          placeholder="Search clusters, releases and actions"
          {...LITERAL}
        />
      </div>
      <Autocomplete.List className={styles.list} aria-label="Results">
        {(action: Action) => (
          <Autocomplete.Item
            key={action.id}
            value={action}
            className={styles.action}
            onClick={() => {
              shown.set(false);
              action.run();
            }}
          >
            <action.icon className="muted" />
            <span className="truncate">{action.title}</span>
            <span className={cx("truncate", styles.detail)}>{action.detail}</span>
          </Autocomplete.Item>
        )}
      </Autocomplete.List>
      <Autocomplete.Empty>
        <p className={styles.empty}>Nothing matches.</p>
      </Autocomplete.Empty>
    </Autocomplete.Root>
  );
}
