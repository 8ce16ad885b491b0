import { useMutation } from "@tanstack/react-query";
import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button, CopyButton } from "../components/Button";
import { Card, Section } from "../components/Page";
import { Setting } from "../components/Setting";
import { Status } from "../components/Status";
import { toastProblem } from "../components/Toasts";

export function Support({ hasCli }: { hasCli: boolean }) {
  // The clipboard takes text only during a click, so the text must be at hand.
  const diagnostics = useCall("diagnostics", {}, { staleTime: 0, gcTime: 0 }).data;
  const add = useMutation({ mutationFn: () => call("add_cli_to_path", {}), onError: toastProblem });
  return (
    <Section title="Tools">
      <Card>
        <Setting label="Command line" hint="fitout does in a terminal all that this window does.">
          {() =>
            hasCli || add.data ? (
              <Status tone="good">{add.data ? `Linked in ${add.data}` : "On PATH"}</Status>
            ) : (
              <Button busy={add.isPending} onClick={() => add.mutate()}>
                Add to PATH
              </Button>
            )
          }
        </Setting>
        <Setting
          label="Diagnostics"
          hint="Versions and recent failures, for a bug report. It names clusters, and holds no secrets."
        >
          {() => diagnostics && <CopyButton text={diagnostics} label="Copy diagnostics" spelled />}
        </Setting>
      </Card>
    </Section>
  );
}
