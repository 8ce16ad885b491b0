import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button, CopyButton } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Input } from "../components/Field";
import { FormDialog } from "../components/FormDialog";
import { ProblemNotice } from "../components/Notice";
import { Setting } from "../components/Setting";
import { Status } from "../components/Status";
import { toast, toastProblem } from "../components/Toasts";
import type { Problem, SignInOutcome, SignInTarget } from "../wire";
import styles from "./Connection.module.css";
import { recheck } from "./recheck";

type Props = { target: SignInTarget; variant?: "primary" | "plain"; onDone: () => void };

export function SignInButton({ target, variant, onDone }: Props) {
  function settle(outcome: SignInOutcome) {
    if (outcome.outcome !== "done") return;
    toast([`Signed in with ${outcome.identity}.`, ...outcome.notes].join(" "));
    onDone();
  }
  const { mutate, reset, data, error, isPending } = useMutation({
    mutationFn: () => call("sign_in", { target, code: null }),
    onSuccess: settle,
  });
  const cancel = () => {
    reset();
    call("cancel_sign_in", {}).catch(toastProblem);
  };
  return (
    <>
      <Button variant={variant} busy={isPending} onClick={() => mutate()}>
        Sign in…
      </Button>
      {isPending && <Waiting cancel={cancel} />}
      {error && error.code !== "cancelled" && (
        <Dialog
          open
          title="Sign in"
          description="It did not work."
          onClose={reset}
          actions={
            <>
              <Button onClick={reset}>Close</Button>
              <Button variant="primary" onClick={() => mutate()}>
                Try again
              </Button>
            </>
          }
        >
          <ProblemNotice problem={error} />
        </Dialog>
      )}
      {data?.outcome === "needs-code" && (
        <AskCode
          device={data.device}
          submit={(code) => call("sign_in", { target, code }).then(settle)}
          onClose={reset}
        />
      )}
    </>
  );
}

type NoticeProps = Omit<Props, "variant"> & { problem: Problem; tone?: "warning" };

/** Where signing in would help, the button takes the place of the hint, which is the command for it. */
export function SignInNotice({ problem, tone, ...signIn }: NoticeProps) {
  if (problem.code !== "signed-out") return <ProblemNotice problem={problem} tone={tone} />;
  return (
    <ProblemNotice problem={{ ...problem, hint: null }} tone={tone}>
      <SignInButton {...signIn} />
    </ProblemNotice>
  );
}

function Waiting({ cancel }: { cancel: () => void }) {
  const invitation = useCall("invitation", {}).data;
  return (
    <Dialog
      open
      title="Sign in"
      description={
        invitation?.code ? "Approve it in your browser, with this code." : "Finish it in your browser."
      }
      onClose={cancel}
      actions={
        <>
          <Button onClick={cancel}>Cancel</Button>
          {invitation && (
            <Button onClick={() => call("open_invitation", {}).catch(toastProblem)}>
              Open the browser again
            </Button>
          )}
        </>
      }
    >
      {invitation?.code && (
        <div className={styles.code}>
          <code>{invitation.code}</code>
          <CopyButton text={invitation.code} label="Copy the code" />
        </div>
      )}
      <div className={styles.address} role="status">
        <Status tone="busy">Waiting for {invitation ? new URL(invitation.url).host : "the sign-in"}…</Status>
        {invitation && <CopyButton text={invitation.url} label="Copy the address" />}
      </div>
    </Dialog>
  );
}

type CodeProps = { device: string; submit: (code: string) => Promise<unknown>; onClose: () => void };

function AskCode({ device, submit, onClose }: CodeProps) {
  const [code, setCode] = useState("");
  return (
    <FormDialog
      title="Sign in"
      description={`AWS asks for a code from ${device}.`}
      verb="Continue"
      ready={code.trim() !== ""}
      submit={() => submit(code)}
      onClose={onClose}
    >
      <Field label="MFA code">
        {(id) => (
          <Input id={id} inputMode="numeric" value={code} onChange={(event) => setCode(event.target.value)} />
        )}
      </Field>
    </FormDialog>
  );
}

export function SignInSetting({ context }: { context: string }) {
  const leaving = useMutation({
    mutationFn: () => call("sign_out", { context }),
    onSuccess: (notes) => {
      toast(["Signed out.", ...notes].join(" "));
      recheck(context);
    },
    onError: toastProblem,
  });
  return (
    <Setting label="Cloud sign-in" hint="Shared with kubectl, Helm and every context of the same identity.">
      {() => (
        <div className={styles.fixes}>
          <SignInButton target={{ context }} onDone={() => recheck(context)} />
          <Button busy={leaving.isPending} onClick={() => leaving.mutate()}>
            Sign out
          </Button>
        </div>
      )}
    </Setting>
  );
}
