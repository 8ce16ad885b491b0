import { useCall } from "../backend/queries";
import { call } from "../backend/transport";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { toastProblem } from "../components/Toasts";
import { count } from "../lib/text";
import type { FoundCluster } from "../wire";
import { plan } from "./operations";
import { showStack, useRun } from "./runs";

/** Nothing unless the cluster is new and its folder has a stack. */
export function StackOffer({ cluster }: { cluster: FoundCluster }) {
  const stack = useCall("stack", { cluster: cluster.id }).data;
  const run = useRun(cluster);
  if (!stack?.offered || run) return null;
  function review() {
    showStack(cluster);
    plan(cluster, { patient: true });
  }
  return (
    <Notice
      tone="info"
      title={`Apply the stack to ${cluster.name}?`}
      actions={
        <>
          <Button onClick={() => call("dismiss_stack_offer", { cluster: cluster.id }).catch(toastProblem)}>
            Not now
          </Button>
          <Button onClick={review}>Review and apply</Button>
        </>
      }
    >
      <p>The cluster is new, and its folder has a stack of {count(stack.steps.length, "step")}.</p>
    </Notice>
  );
}
