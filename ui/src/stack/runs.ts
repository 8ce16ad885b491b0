// A run's words and tones.
import { useCall } from "../backend/queries";
import type { Tone } from "../components/Status";
import { dotted } from "../lib/text";
import { navigate } from "../shell/route";
import type { FoundCluster, StackPhase, StackRun, StepAction, StepRun } from "../wire";

const ACTIONS: Record<StepAction, { planned: string; running: string; done: string }> = {
  install: { planned: "To install", running: "Installing", done: "Installed" },
  upgrade: { planned: "To upgrade", running: "Upgrading", done: "Upgraded" },
  unchanged: { planned: "Unchanged", running: "Checking", done: "Unchanged" },
  remove: { planned: "To remove", running: "Removing", done: "Removed" },
  absent: { planned: "Absent", running: "Checking", done: "Absent" },
};

const PHASE_TONES: Record<StackPhase, Tone> = {
  planning: "busy",
  planned: "waiting",
  running: "busy",
  stopping: "busy",
  succeeded: "good",
  failed: "bad",
  cancelled: "neutral",
};

export const toneOf = (run: StackRun) => (needsVariables(run) ? "waiting" : PHASE_TONES[run.phase]);

export function useRun(cluster: FoundCluster) {
  return useCall("stack_runs", {}).data?.find((run) => run.cluster === cluster.id);
}

export function showStack({ id, context }: FoundCluster) {
  navigate(context ? { at: "context", context, tab: "Stack" } : { at: "cluster", id, tab: "Stack" });
}

export const isChanging = ({ phase }: StackRun) => phase === "running" || phase === "stopping";
export const changes = ({ action }: StepRun) => action !== "unchanged" && action !== "absent";
export const needsVariables = (run: StackRun) => !run.isTeardown && run.unsetVariables.length > 0;
/** Whether it got past its plan. */
export const hasBegun = (run: StackRun) =>
  isChanging(run) || run.steps.some(({ state }) => state !== "waiting");

export function stepStatus(step: StepRun, run: StackRun): { tone: Tone; text: string } {
  if (!step.action) {
    return run.phase === "planning"
      ? { tone: "busy", text: "Planning" }
      : { tone: "neutral", text: "Not planned" };
  }
  const words = ACTIONS[step.action];
  switch (step.state) {
    case "running":
      return { tone: "busy", text: words.running };
    case "done":
      return { tone: "good", text: words.done };
    case "failed":
      return step.problem?.code === "cancelled"
        ? { tone: "warning", text: "Stopped" }
        : { tone: "bad", text: "Failed" };
    case "skipped":
      return { tone: "neutral", text: "Not started" };
    case "waiting":
      if (step.problem) return { tone: "warning", text: "Likely to fail" };
      if (isChanging(run)) return { tone: "waiting", text: "Waiting" };
      return { tone: changes(step) ? "waiting" : "neutral", text: words.planned };
  }
}

export function headline(run: StackRun) {
  const words = run.steps.map((step) => stepStatus(step, run).text.toLowerCase());
  const tally = dotted(
    ...[...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`),
  );
  const done = `${run.steps.filter(({ state }) => state === "done").length}/${run.steps.length} done`;
  switch (run.phase) {
    case "planning":
      return run.waiting ?? "Planning…";
    case "running":
      return run.waiting ?? `${run.isTeardown ? "Removing" : "Applying"} the stack · ${done}`;
    case "stopping":
      return "Waiting for Helm to stop";
    case "failed":
    case "cancelled":
      if (needsVariables(run)) return "The plan needs secrets";
      return hasBegun(run) ? tally : "The stack could not be planned";
    default:
      return tally;
  }
}
