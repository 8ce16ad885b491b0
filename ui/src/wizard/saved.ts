// Drafts on disk, for after a restart. The back end leaves their secrets out.
import { useEffect } from "react";
import { refresh, useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { toastProblem } from "../components/Toasts";
import type { SavedDraft } from "../wire";
import { baseOf, type Draft, targetOf } from "./draft";

const PAUSE = 300;

// The back end runs calls side by side, and a late save must not bring back a discarded draft.
let written: Promise<unknown> = Promise.resolve();
/** The save that each draft is waiting for. */
const pending = new Map<string, ReturnType<typeof setTimeout>>();

function write(work: () => Promise<unknown>) {
  written = written.then(work).then(() => refresh("saved_drafts"), toastProblem);
}

export function forgetDraft(id: string) {
  clearTimeout(pending.get(id));
  write(() => call("discard_draft", { id }));
}

/** Saves it at once, and fails if that does. */
export async function keepDraft(draft: Draft) {
  const saved = toSaved(draft);
  clearTimeout(pending.get(draft.id));
  await written;
  if (saved) await call("save_draft", { draft: saved });
  await refresh("saved_drafts");
}

/** Keeps the open draft saved, until an install that it started has succeeded. */
export function useSaveDrafts(draft: Draft | null, draftOf: (install: number) => Draft | undefined) {
  const installs = useCall("installs", {}).data ?? [];
  const done = installs
    .flatMap(({ id, state }) => (state === "succeeded" && draftOf(id)?.id) || [])
    .join(" ");
  useEffect(() => {
    for (const id of done.split(" ").filter(Boolean)) forgetDraft(id);
  }, [done]);

  const saved = draft && !done.includes(draft.id) ? JSON.stringify(toSaved(draft)) : "null";
  useEffect(() => {
    const draft: SavedDraft | null = JSON.parse(saved);
    if (!draft) return;
    const save = () => write(() => call("save_draft", { draft }));
    clearTimeout(pending.get(draft.id));
    pending.set(draft.id, setTimeout(save, PAUSE));
  }, [saved]);
}

function toSaved(draft: Draft): SavedDraft | null {
  const { id, values, choice } = draft;
  if (values === null || !choice?.chart) return null;
  return { id, ...targetOf(draft), source: choice.chart.source, values, base: baseOf(draft) };
}
