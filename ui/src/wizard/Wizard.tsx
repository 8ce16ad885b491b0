import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { toastProblem } from "../components/Toasts";
import shell from "../shell/Shell.module.css";
import { ChartStep } from "./chart/ChartStep";
import type { Draft } from "./draft";
import { InstallStep } from "./install/InstallStep";
import { Rail } from "./Rail";
import { NoteBase } from "./review/Overtaken";
import { ReviewStep } from "./review/ReviewStep";
import { forgetDraft, keepDraft } from "./saved";
import { leaving } from "./store";
import { ValuesStep } from "./values/ValuesStep";

export default function Wizard({ draft }: { draft: Draft }) {
  const { stage, choice } = draft;
  const leave = leaving.useValue();
  const stay = () => leaving.set(null);
  function discard() {
    forgetDraft(draft.id);
    leave?.();
  }
  return (
    <div className={shell.window}>
      <Rail draft={draft} />
      <main className={shell.sheet}>
        {stage.step === "Chart" && <ChartStep draft={draft} />}
        {stage.step === "Values" && choice?.chart && <ValuesStep draft={draft} chart={choice.chart} />}
        {stage.step === "Values" && <NoteBase draft={draft} />}
        {stage.step === "Review" && <ReviewStep draft={draft} request={stage.request} />}
        {stage.step === "Install" && <InstallStep draft={draft} id={stage.id} />}
      </main>
      <Dialog
        open={leave !== null}
        onClose={stay}
        title="Keep your values for later?"
        description="They have not been installed. A draft waits at the foot of the window, and asks again for any secret that you typed."
        actions={
          <>
            <Button onClick={stay}>Keep editing</Button>
            <Button onClick={discard}>Discard</Button>
            <Button
              variant="primary"
              disabled={!choice?.chart}
              onClick={() => keepDraft(draft).then(leave, toastProblem)}
            >
              Save draft
            </Button>
          </>
        }
      />
    </div>
  );
}
