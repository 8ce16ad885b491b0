import { SearchX } from "lucide-react";
import { useCall } from "../../backend/queries";
import { call } from "../../backend/transport";
import { Button } from "../../components/Button";
import { ProblemNotice } from "../../components/Notice";
import { PageBody, Section, Verbatim } from "../../components/Page";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import { Status } from "../../components/Status";
import { toastProblem } from "../../components/Toasts";
import { HealthTree } from "../../health/HealthTree";
import { Readiness } from "../../health/Readiness";
import { useNow } from "../../lib/hooks";
import { stopwatch } from "../../lib/time";
import { navigate } from "../../shell/route";
import type { Install } from "../../wire";
import type { Draft } from "../draft";
import { isRunning, TONES } from "../installs";
import { Step } from "../Step";
import { dismissInstall, dispatch, leaveWizard } from "../store";
import { Log } from "./Log";

export function InstallStep({ draft, id }: { draft: Draft; id: number }) {
  const { data, error, isFetching, refetch } = useCall("installs", {});
  const install = data?.find((each) => each.id === id);
  if (!install) {
    return (
      <Step title="Install" actions={<Button onClick={() => leaveWizard()}>Done</Button>}>
        {error ? (
          <Failed problem={error} retry={refetch} />
        ) : isFetching ? (
          <Loading />
        ) : (
          <Empty icon={SearchX} title="This install has been dismissed" />
        )}
      </Step>
    );
  }
  const { problem, objects, notes } = install;
  return (
    <Step
      title={install.headline}
      aside={<Elapsed install={install} />}
      actions={<Actions install={install} hasDraft={!!draft.choice?.chart} />}
    >
      <PageBody>
        {problem && (
          <ProblemNotice problem={problem} tone={install.state === "cancelled" ? "warning" : "bad"} />
        )}
        {objects.length > 0 && (
          <Section title="Objects" aside={<Readiness objects={objects} />}>
            <HealthTree objects={objects} running={isRunning(install)} />
          </Section>
        )}
        {notes.trim() && (
          <Section title="Notes">
            <Verbatim>{notes}</Verbatim>
          </Section>
        )}
        <Log lines={install.log} running={isRunning(install)} />
      </PageBody>
    </Step>
  );
}

const STATES = {
  running: "Running",
  cancelling: "Waiting for Helm to stop",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};

function Elapsed({ install: { state, started, finished } }: { install: Install }) {
  const now = useNow(1000);
  const seconds = ((finished ? Date.parse(finished) : now) - Date.parse(started)) / 1000;
  return (
    <Status tone={TONES[state]}>
      <span role="status">{STATES[state]}</span> <span className="muted">{stopwatch(seconds)}</span>
    </Status>
  );
}

function Actions({ install, hasDraft }: { install: Install; hasDraft: boolean }) {
  const { id, state, context, namespace, name } = install;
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
          Cancel {install.operation}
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
        <Button onClick={() => finish()}>Done</Button>
        <Button
          variant="primary"
          onClick={() => finish(() => navigate({ at: "release", context, namespace, name }))}
        >
          View release
        </Button>
      </>
    );
  }
  function retry() {
    dispatch({ type: "go", step: "Values" });
    dismissInstall(id);
  }
  return (
    <Button variant="primary" onClick={retry}>
      {hasDraft ? "Edit values and retry" : "Choose the chart and retry"}
    </Button>
  );
}
