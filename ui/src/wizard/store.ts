// Drafts live only in memory, since values may hold secrets.
import { refresh } from "../backend/queries";
import { call } from "../backend/transport";
import { toastProblem } from "../components/Toasts";
import { createStore } from "../lib/store";
import type { Target } from "../release/target";
import type { ChartRef, Context, Install, Problem } from "../wire";
import { type Draft, type Edit, hasEdits, newDraft, reduce } from "./draft";

/** The draft on screen; null while the wizard is closed. */
const open = createStore<Draft | null>(null);
export const useDraft = open.useValue;

/** The draft behind each install, kept so that a failure can be edited and tried again. */
const submitted = new Map<number, Draft>();
export const submittedDraft = (id: number) => submitted.get(id);

/** While the user is asked whether to discard edits: what follows if they agree. */
export const leaving = createStore<(() => void) | null>(null);

export function dispatch(edit: Edit) {
  const draft = open.get();
  if (draft) open.set(reduce(draft, edit));
}

export function startInstall(context: Context) {
  open.set(newDraft(context.name, context.namespace ?? "default"));
}

export function startUpgrade({ context, namespace, name }: Target, chart: string) {
  open.set(newDraft(context, namespace, name, chart));
}

export function chooseChart(chosen: ChartRef) {
  // A copy, because the reducer tells one choice from the next by identity.
  const ref = { ...chosen };
  dispatch({ type: "choose", ref });
  call("open_chart", { chart: ref }).then(
    (chart) => dispatch({ type: "opened", ref, chart }),
    (problem: Problem) => dispatch({ type: "opened", ref, problem }),
  );
}

export async function submit(draft: Draft, review: number, confirmation: string | null) {
  const id = await call("start_install", { review, confirmation });
  const started = reduce(draft, { type: "started", id });
  submitted.set(id, started);
  await refresh("installs");
  if (open.get() === draft) open.set(started);
}

export function showInstall({ id, context, namespace, name, chart }: Install) {
  // An install outlives the window, so its draft may be gone.
  open.set(submitted.get(id) ?? reduce(newDraft(context, namespace, name, chart), { type: "started", id }));
}

export function dismissInstall(id: number) {
  submitted.delete(id);
  call("dismiss_install", { id }).then(() => refresh("installs"), toastProblem);
}

/** Closes the wizard and runs `next`, asking first if edited values would be lost. */
export function leaveWizard(next?: () => void) {
  const draft = open.get();
  const leave = () => {
    leaving.set(null);
    open.set(null);
    next?.();
  };
  if (draft && hasEdits(draft)) leaving.set(leave);
  else leave();
}
