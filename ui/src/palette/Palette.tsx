import { useEffect } from "react";
import { MAC } from "../lib/keys";
import { createStore } from "../lib/store";
import { useActions } from "./actions";
import { Finder } from "./Finder";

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
    <Finder
      label="Command palette"
      placeholder="Search clusters, releases and actions"
      open={shown.useValue()}
      useActions={useActions}
      onClose={() => shown.set(false)}
    />
  );
}
