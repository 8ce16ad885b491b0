import { Check, Hexagon, ShieldAlert } from "lucide-react";
import { useCall } from "../backend/queries";
import { switcherClosed } from "../backend/transport";
import { makeCurrent } from "../context/operations";
import { createStore } from "../lib/store";
import { dotted } from "../lib/text";
import { useInventory } from "../shell/inventory";
import type { Context } from "../wire";
import { type Action, Finder } from "./Finder";

const shown = createStore(false);
export const openSwitcher = () => shown.set(true);

export function Switcher() {
  function close(chosen?: Action) {
    shown.set(false);
    if (!chosen) switcherClosed();
  }
  return (
    <Finder
      label="Quick switcher"
      placeholder="Switch kubectl to…"
      open={shown.useValue()}
      useActions={useSwitches}
      onClose={close}
    />
  );
}

/** The current context comes first, so that a stray Enter moves nothing; then the recent ones. */
function useSwitches(): Action[] {
  const { contexts } = useInventory();
  const recent = useCall("recent_contexts", {}, { gcTime: 0 }).data ?? [];
  const place = ({ name, current }: Context) => {
    if (current) return -1;
    return recent.includes(name) ? recent.indexOf(name) : recent.length;
  };
  return contexts
    .filter(({ gone }) => !gone)
    .sort((a, b) => place(a) - place(b))
    .map(({ name, current, production, namespace }) => ({
      id: name,
      icon: current ? Check : production ? ShieldAlert : Hexagon,
      title: name,
      detail: dotted(current && "Current", production && "Production", namespace),
      // After a failure the window stays, to say why.
      run: () => makeCurrent(name).then((switched) => switched && switcherClosed()),
    }));
}
