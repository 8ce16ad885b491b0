import { useState } from "react";
import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { toastProblem } from "../../components/Toasts";
import { RepairDialog } from "../../release/repair/RepairDialog";
import type { Target } from "../../release/target";
import { navigate } from "../../shell/route";
import { AddToStack } from "../../stack/AddToStack";
import type { Install, Left } from "../../wire";
import { isOnDisk } from "../chart/rows";
import type { Draft } from "../draft";
import { isRunning } from "../installs";
import { dismissInstall, dispatch, leaveWizard, reopenChart, startUpgrade } from "../store";
import { useInstalled } from "../values/useInstalled";

export function Actions({ install, choice }: { install: Install; choice: Draft["choice"] }) {
  const { id, state, operation, context, namespace, name, left } = install;
  const target = { context, namespace, name };
  // The keys keep a finished install's buttons from inheriting the focus, and with it a stray Enter.
  if (isRunning(install)) {
    return (
      <>
        <Button
          key="cancel"
          variant="danger"
          busy={state === "cancelling"}
          onClick={() => call("cancel_install", { id }).catch(toastProblem)}
        >
          Cancel {operation}
        </Button>
        <Button key="background" onClick={() => leaveWizard()}>
          Continue in background
        </Button>
      </>
    );
  }
  function finish(next?: () => void) {
    leaveWizard(next);
    dismissInstall(id);
  }
  if (state === "succeeded") {
    return (
      <>
        <AddToStack {...target} />
        <Button onClick={() => finish()}>Done</Button>
        <Button variant="primary" onClick={() => finish(() => navigate({ at: "release", ...target }))}>
          View release
        </Button>
      </>
    );
  }
  async function retry() {
    // The user may have mended the chart itself.
    if (choice && isOnDisk(choice.chart)) await reopenChart(choice.ref);
    // An install outlives its draft, but a recorded revision has the chart's source and the values.
    if (!choice && left) startUpgrade(target, install.chart);
    else dispatch({ type: "go", step: "Values" });
    dismissInstall(id);
  }
  return (
    <>
      {left && <WayBack target={target} left={left} />}
      <Button variant="primary" onClick={retry}>
        {choice || left ? "Edit values and retry" : "Choose the chart and retry"}
      </Button>
    </>
  );
}

/** Offered for as long as the failed revision is the latest. The draft stays, for another try afterwards. */
function WayBack({ target, left: { revision, lastGood } }: { target: Target; left: Left }) {
  const [open, setOpen] = useState(false);
  const isLatest = useInstalled(target).release?.revision === revision;
  return (
    <>
      {isLatest && (
        <Button onClick={() => setOpen(true)}>
          {lastGood ? `Roll back to revision ${lastGood}…` : "Uninstall…"}
        </Button>
      )}
      {open && (
        <RepairDialog
          target={target}
          repair={lastGood ? { action: "rollback", revision: lastGood } : { action: "uninstall" }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
