import { useCall } from "../backend/queries";
import type { Problem } from "../wire";
import type { Target } from "./target";

const INTERVAL = 2500;

/** Each object costs a request, so a large release is asked less often. A refusal waits for the user. */
function pace(error: Problem | null, objects = 0) {
  return error && error.code !== "unreachable" ? false : Math.max(INTERVAL, objects * 100);
}

// No event tells of a release's pods and objects, so these poll while they are on screen.

export function useOverview(target: Target) {
  return useCall("release_overview", target, {
    staleTime: 0,
    refetchInterval: ({ state }) => pace(state.error, state.data?.objects.length),
  });
}

export function useDrift(target: Target) {
  return useCall("release_drift", target, {
    staleTime: 0,
    refetchInterval: ({ state }) => pace(state.error, 2 * (state.data?.compared ?? 0)),
  });
}

export function useEvents(target: Target) {
  return useCall("release_events", target, {
    staleTime: 0,
    refetchInterval: ({ state }) => pace(state.error),
  });
}
