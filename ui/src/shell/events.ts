import { invalidate } from "../backend/queries";
import { call } from "../backend/transport";
import { toastProblem } from "../components/Toasts";
import { createStore } from "../lib/store";
import { openSwitcher } from "../palette/Switcher";
import { openStack } from "../stack/operations";
import type { Event, Place } from "../wire";
import { leaveWizard, showInstall } from "../wizard/store";
import { navigate } from "./route";

const visible = createStore(true);
export const useVisible = visible.useValue;

export function handleEvent(event: Event) {
  if (event.type === "show") showPlace(event.place);
  else if (event.type === "visibility") visible.set(event.visible);
  else invalidate(event);
}

/** Follows the tray, asking first if that would discard edits in the wizard. */
function showPlace(place: Place) {
  if (place.at === "switcher") return openSwitcher();
  leaveWizard(() => {
    if (place.at === "stack") return openStack(place.cluster).catch(toastProblem);
    if (place.at !== "install") return navigate(place);
    call("installs", {}).then((installs) => {
      const install = installs.find(({ id }) => id === place.id);
      if (install) showInstall(install);
    }, toastProblem);
  });
}
