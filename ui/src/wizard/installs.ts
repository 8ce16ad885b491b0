import { useCall } from "../backend/queries";
import type { Tone } from "../components/Status";
import type { Target } from "../release/target";
import type { Install, InstallState } from "../wire";

export const TONES: Record<InstallState, Tone> = {
  running: "busy",
  cancelling: "busy",
  succeeded: "good",
  failed: "bad",
  cancelled: "neutral",
};

export function isRunning({ state }: Install) {
  return state === "running" || state === "cancelling";
}

/** Whether Fitout is installing or repairing this release now. */
export function useIsChanging({ context, namespace, name }: Target) {
  const isOnIt = (each: Install) =>
    each.context === context && each.namespace === namespace && each.name === name;
  return !!useCall("installs", {}).data?.some((each) => isRunning(each) && isOnIt(each));
}
