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

export function headline({ state, upgrade, name }: Install) {
  const verb = upgrade ? "upgrade" : "install";
  return {
    running: `${upgrade ? "Upgrading" : "Installing"} ${name}`,
    cancelling: `Cancelling the ${verb} of ${name}`,
    succeeded: `${upgrade ? "Upgraded" : "Installed"} ${name}`,
    failed: `Could not ${verb} ${name}`,
    cancelled: `Cancelled the ${verb} of ${name}`,
  }[state];
}
