import { useEffect } from "react";
import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { hasEdits } from "./draft";
import { useSaveDrafts } from "./saved";
import { submittedDraft, useDraft } from "./store";

// The back end runs calls side by side, so each report waits for the one before.
let reported: Promise<unknown> = Promise.resolve();

/** Saves the draft, and tells the back end while closing the window would lose the secrets in it. */
export function useReportUnsaved() {
  const draft = useDraft();
  useSaveDrafts(draft, submittedDraft);
  const installs = useCall("installs", {}).data ?? [];
  // A running install may yet fail, and its values are then needed again.
  const unsaved =
    (draft !== null && hasEdits(draft)) ||
    installs.some(({ id, state }) => state !== "succeeded" && typeof submittedDraft(id)?.values === "string");
  useEffect(() => {
    reported = reported.then(() => call("set_unsaved", { unsaved })).catch(console.error);
  }, [unsaved]);
}
