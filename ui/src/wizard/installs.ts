import type { Tone } from "../components/Status";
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
