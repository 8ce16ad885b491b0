import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import shell from "../shell/Shell.module.css";
import { ChartStep } from "./chart/ChartStep";
import type { Draft } from "./draft";
import { InstallStep } from "./install/InstallStep";
import { Rail } from "./Rail";
import { NoteBase } from "./review/Overtaken";
import { ReviewStep } from "./review/ReviewStep";
import { leaving } from "./store";
import { ValuesStep } from "./values/ValuesStep";

export default function Wizard({ draft }: { draft: Draft }) {
  const { stage, choice } = draft;
  const discard = leaving.useValue();
  const stay = () => leaving.set(null);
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
        open={discard !== null}
        onClose={stay}
        title="Discard your values?"
        description="They have not been installed, and Fitout keeps no copy."
        actions={
          <>
            <Button onClick={stay}>Keep editing</Button>
            <Button variant="danger" onClick={() => discard?.()}>
              Discard
            </Button>
          </>
        }
      />
    </div>
  );
}
