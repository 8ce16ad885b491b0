// Only memory holds a draft whole, since values may hold secrets.
import { refresh } from "../backend/queries";
import { call } from "../backend/transport";
import { toastProblem } from "../components/Toasts";
import { createStore } from "../lib/store";
import { showRepair } from "../release/repair/shown";
import type { Target } from "../release/target";
import type { ChartRef, Context, Install, Problem, SavedDraft } from "../wire";
import { type Draft, type Edit, hasEdits, newDraft, reduce } from "./draft";
import { forgetDraft } from "./saved";

/** The draft on screen; null while the wizard is closed. */
const open = createStore<Draft | null>(null);
export const useDraft = open.useValue;

/** The draft behind each install, kept so that a failure can be edited and tried again. */
const submitted = new Map<number, Draft>();
export const submittedDraft = (id: number) => submitted.get(id);
export const isSubmitted = (draft: string) => [...submitted.values()].some(({ id }) => id === draft);

/** While the user is asked what becomes of their edits: closes the wizard and goes on. */
export const leaving = createStore<(() => void) | null>(null);

export function dispatch(edit: Edit) {
  const draft = open.get();
  if (draft) open.set(reduce(draft, edit));
}

export function startInstall(context: Context) {
  open.set(newDraft(context.name, context.namespace ?? "default"));
}

/** Opens the values of the installed chart, or shows another version of it. With no recorded source, it asks. */
export async function startUpgrade(target: Target, chart: string, { version }: { version?: string } = {}) {
  const { context, namespace, name } = target;
  const draft = newDraft(context, namespace, name, chart);
  open.set(draft);
  const [source, detail] = await Promise.all([
    call("release_source", { context, namespace, name }).catch(toastProblem),
    call("release", { context, namespace, name, revision: null, reveal: false }).catch(() => null),
  ]);
  if (open.get() !== draft) return;
  if (!source) return dispatch({ type: "unsourced", chart, version: detail?.release.version ?? "" });
  dispatch({ type: "browse", picker: { text: source.chart, repo: source.repo } });
  const opened = await chooseChart({ ...source, version: version ?? source.version });
  // A folder may have moved on to another version, which the user should see before going on.
  if (opened && opened.version === detail?.release.version) dispatch({ type: "go", step: "Values" });
}

export async function resumeDraft({ id, context, namespace, name, source, values, base }: SavedDraft) {
  const seen = base === null ? null : { namespace, name, revision: base };
  open.set({ ...newDraft(context, namespace, name), id, values, base: seen });
  if (await reopenChart(source)) dispatch({ type: "go", step: "Values" });
}

export function chooseChart(ref: ChartRef, addOn?: { name: string; namespace: string }) {
  return openChart({ type: "choose", ref: { ...ref }, addOn });
}

/** The same chart, in another version or once more. */
export function reopenChart(ref: ChartRef) {
  return openChart({ type: "version", ref: { ...ref } });
}

/** `edit.ref` must be a new object, because the reducer tells one choice from the next by identity. */
async function openChart(edit: Edit & { ref: ChartRef }) {
  const { ref } = edit;
  dispatch(edit);
  await call("open_chart", { chart: ref }).then(
    (chart) => dispatch({ type: "opened", ref, chart }),
    (problem: Problem) => dispatch({ type: "opened", ref, problem }),
  );
  const choice = open.get()?.choice;
  return choice?.ref === ref ? choice.chart : undefined;
}

export async function submit(draft: Draft, review: number, confirmation: string | null) {
  const id = await call("start_install", { review, confirmation });
  const started = reduce(draft, { type: "started", id });
  submitted.set(id, started);
  await refresh("installs");
  if (open.get() === draft) open.set(started);
}

export function showInstall({ id, context, namespace, name, chart, operation }: Install) {
  if (operation !== "install" && operation !== "upgrade") return showRepair(id);
  // An install outlives the window, so its draft may be gone.
  open.set(submitted.get(id) ?? reduce(newDraft(context, namespace, name, chart), { type: "started", id }));
}

export function dismissInstall(id: number) {
  const draft = submitted.get(id);
  // A retry goes on with the same draft.
  if (draft && draft.id !== open.get()?.id) forgetDraft(draft.id);
  submitted.delete(id);
  call("dismiss_install", { id }).then(() => refresh("installs"), toastProblem);
}

/** Closes the wizard and runs `next`, asking first whether to keep edited values. */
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
