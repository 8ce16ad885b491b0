import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { Verbatim } from "../components/Page";
import type { FoundCluster, StackRun } from "../wire";
import { plan } from "./operations";
import { Trouble } from "./Trouble";

export function RunNotices({ cluster, run }: { cluster: FoundCluster; run: StackRun }) {
  const { problem, needsApproval, dropped, isTeardown: teardown } = run;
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
      ) : (
        problem && <Trouble problem={problem} />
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
