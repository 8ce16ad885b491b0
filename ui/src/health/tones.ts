import type { Tone } from "../components/Status";
import type { Health, ObjectHealth } from "../wire";

export const HEALTH_TONES: Record<Health, Tone> = {
  failing: "bad",
  missing: "warning",
  progressing: "busy",
  unknown: "neutral",
  ready: "good",
};

/** Hooks come and go, so one that is absent is neither ready nor amiss. */
export function counts({ health, hooks }: ObjectHealth) {
  return hooks.length === 0 || health !== "missing";
}
