import { call } from "../backend/transport";
import { toastProblem } from "../components/Toasts";
import type { Place } from "../wire";
import { leaveWizard, showInstall } from "../wizard/store";
import { navigate } from "./route";

/** Follows the tray, asking first if that would discard edits in the wizard. */
export function showPlace(place: Place) {
  leaveWizard(() => {
    if (place.at !== "install") return navigate(place);
    call("installs", {}).then((installs) => {
      const install = installs.find(({ id }) => id === place.id);
      if (install) showInstall(install);
    }, toastProblem);
  });
}
