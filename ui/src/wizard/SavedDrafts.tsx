import { X } from "lucide-react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import styles from "../shell/StatusBar.module.css";
import { forgetDraft } from "./saved";
import { isSubmitted, resumeDraft } from "./store";

/** Values that the user kept for later, or was editing when Fitout last ended. */
export function SavedDrafts() {
  const drafts = useCall("saved_drafts", {}).data?.filter(({ id }) => !isSubmitted(id));
  if (!drafts?.length) return null;
  return (
    <section className={styles.bar} aria-label="Drafts">
      {drafts.map((draft) => (
        <div key={draft.id} className={styles.install}>
          <button type="button" className={styles.open} onClick={() => resumeDraft(draft)}>
            <Status tone="waiting">
              Resume your draft of {draft.name} on {draft.context}
            </Status>
          </button>
          <Button
            variant="quiet"
            icon={X}
            aria-label={`Discard the draft of ${draft.name}`}
            onClick={() => forgetDraft(draft.id)}
          />
        </div>
      ))}
    </section>
  );
}
