import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { Verbatim } from "../components/Page";
import type { FoundCluster, StackRun } from "../wire";
import { plan } from "./operations";
import { changes, needsVariables } from "./runs";
import { SecretsForm } from "./SecretsForm";
import { Trouble } from "./Trouble";

export function RunNotices({
  cluster,
  run,
  offered,
}: {
  cluster: FoundCluster;
  run: StackRun;
  offered: boolean;
}) {
  const { problem, needsApproval, dropped, unsetVariables, isTeardown: teardown } = run;
  return (
    <>
      {needsApproval.length > 0 ? (
        <Notice
          tone="warning"
          title="To sign in, state would run or read these on this computer, as you"
          actions={
            <Button onClick={() => plan(cluster, { teardown, approved: needsApproval })}>
              Allow and plan
            </Button>
          }
        >
          <Verbatim>{needsApproval.join("\n")}</Verbatim>
        </Notice>
      ) : needsVariables(run) ? (
        <SecretsForm cluster={cluster} names={unsetVariables} patient={offered} />
      ) : (
        problem && <Trouble problem={problem} />
      )}
      {teardown && run.phase === "planned" && unsetVariables.length > 0 && run.steps.some(changes) && (
        <Notice tone="warning" title={`Applying again needs ${unsetVariables.join(", ")}`}>
          <p>The cluster may hold the only copy. Reveal it in the release’s values, and keep it first.</p>
        </Notice>
      )}
      {dropped.length > 0 && (
        <Notice tone="warning" title="No longer in the stack, but still in the cluster">
          {dropped.map(({ kind, namespace, name }) => (
            <p key={`${kind}/${namespace}/${name}`}>
              {kind === "release" ? "Release" : kind} <code>{namespace ? `${namespace}/${name}` : name}</code>
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}
