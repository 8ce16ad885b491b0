import { call } from "../backend/transport";
import type { Tone } from "../components/Status";
import { toastProblem } from "../components/Toasts";
import { createStore } from "../lib/store";
import type { ModuleChoice, TerraformRun } from "../wire";

/** The folder whose tab is on screen, so that the status bar does not repeat its run. */
export const folderInView = createStore<string | null>(null);

/** The workspace that was last worked in, and the variable files ticked for each. */
type Choices = { workspace?: string; files?: Record<string, string[]> };

/** By folder, kept while the window is open. */
export const choices = createStore<Record<string, Choices>>({});

export function startRun(module: ModuleChoice) {
  return call("start_run", { module }).catch(toastProblem);
}

export function cancelRun({ folder }: TerraformRun) {
  call("cancel_run", { folder }).catch(toastProblem);
}

export function dismissRun({ folder }: TerraformRun) {
  call("dismiss_run", { folder }).catch(toastProblem);
}

export function toneOf({ phase }: TerraformRun): Tone {
  switch (phase.is) {
    case "succeeded":
      return "good";
    case "failed":
      return "bad";
    case "cancelled":
      return "neutral";
    case "needs-stages":
    case "needs-variables":
    case "review":
      return "waiting";
    default:
      return "busy";
  }
}
