import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { toastProblem } from "../../components/Toasts";
import { navigate } from "../../shell/route";
import { AddToStack } from "../../stack/AddToStack";
import type { Install } from "../../wire";
import { isRunning } from "../installs";
import { dismissInstall, dispatch, leaveWizard, startUpgrade } from "../store";

export function Actions({ install, hasDraft }: { install: Install; hasDraft: boolean }) {
  const { id, state, operation, context, namespace, name } = install;
  const target = { context, namespace, name };
  // The keys keep a finished install's buttons from inheriting the focus, and with it a stray Enter.
  if (isRunning(install)) {
    return (
      <>
        {install.cancellable && (
          <Button
            key="cancel"
            variant="danger"
            busy={state === "cancelling"}
            onClick={() => call("cancel_install", { id }).catch(toastProblem)}
          >
            Cancel {operation}
          </Button>
        )}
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
  if (state === "succeeded" || (operation !== "install" && operation !== "upgrade")) {
    return (
      <>
        {(operation === "install" || operation === "upgrade") && <AddToStack {...target} />}
        <Button onClick={() => finish()}>Done</Button>
        {!(operation === "uninstall" && state === "succeeded") && (
          <Button variant="primary" onClick={() => finish(() => navigate({ at: "release", ...target }))}>
            View release
          </Button>
        )}
      </>
    );
  }
  function retry() {
    // An install outlives its draft, but a recorded revision has the chart's source and the values.
    if (!hasDraft && install.left) startUpgrade(target, install.chart, { step: "Values" });
    else dispatch({ type: "go", step: "Values" });
    dismissInstall(id);
  }
  return (
    <Button variant="primary" onClick={retry}>
      {hasDraft || install.left ? "Edit values and retry" : "Choose the chart and retry"}
    </Button>
  );
}
