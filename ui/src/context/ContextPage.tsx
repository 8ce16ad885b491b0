import { CircleOff, PackagePlus, SquareTerminal } from "lucide-react";
import { useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { PageHeader } from "../components/Page";
import { Empty } from "../components/Placeholder";
import { Status } from "../components/Status";
import { Tabs } from "../components/Tabs";
import { dotted, PROVIDERS } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { Missing } from "../shell/Missing";
import { navigate } from "../shell/route";
import { StackTab } from "../stack/StackTab";
import { ClusterTerraform } from "../terraform/TerraformTab";
import type { Context } from "../wire";
import { startInstall } from "../wizard/store";
import { Connection } from "./Connection";
import { ContextBadges } from "./ContextBadges";
import { makeCurrent, openTerminal, removeContext } from "./operations";
import { Releases } from "./Releases";

const TABS = ["Releases", "Stack", "Connection", "Terraform"] as const;

export function ContextPage({ name, tab }: { name: string; tab: (typeof TABS)[number] }) {
  const { contextNamed, clusterOf } = useInventory();
  const context = contextNamed(name);
  if (!context)
    return <Missing title={`${name} is not in your kubeconfig`}>It was renamed or removed.</Missing>;
  if (context.gone) return <Gone context={context} />;
  const cluster = clusterOf(context);
  return (
    <>
      <PageHeader
        title={name}
        badges={<ContextBadges context={context} />}
        actions={
          <>
            <Button variant="quiet" icon={SquareTerminal} onClick={() => openTerminal(name)}>
              Open terminal
            </Button>
            {!context.current && <Button onClick={() => makeCurrent(name)}>Make current</Button>}
            <Button variant="primary" icon={PackagePlus} onClick={() => startInstall(context)}>
              Install…
            </Button>
          </>
        }
      >
        <Summary context={context} />
      </PageHeader>
      <Tabs
        label="Context"
        tabs={TABS.filter((each) => cluster || (each !== "Stack" && each !== "Terraform"))}
        value={tab}
        onChange={(tab) => navigate({ at: "context", context: name, tab })}
      >
        {tab === "Releases" && <Releases context={context} />}
        {tab === "Stack" && cluster && <StackTab cluster={cluster} />}
        {tab === "Connection" && <Connection context={context} />}
        {tab === "Terraform" && cluster && <ClusterTerraform cluster={cluster} />}
      </Tabs>
    </>
  );
}

function Summary({ context }: { context: Context }) {
  const cluster = useInventory().clusterOf(context);
  const server = useCall("server_info", { context: context.name });
  const releases = useCall("releases", { context: context.name });
  const facts = dotted(
    cluster && PROVIDERS[cluster.provider],
    cluster?.location,
    server.data?.version ?? cluster?.version,
  );
  // The list is followed, so it has the later word on whether the cluster answers.
  const problem = releases.isPending ? server.error : releases.error;
  return (
    <>
      {facts && <span className="truncate">{facts}</span>}
      {problem?.code === "forbidden" ? (
        <Status tone="warning">Limited access</Status>
      ) : problem ? (
        <Status tone="bad">{problem.code === "unreachable" ? "Unreachable" : "Cannot connect"}</Status>
      ) : server.isSuccess || releases.isSuccess ? (
        <Status tone="good">Reachable</Status>
      ) : (
        <Status tone="busy">Connecting…</Status>
      )}
    </>
  );
}

/** Its address may be someone else's by now, so it is not contacted. */
function Gone({ context }: { context: Context }) {
  return (
    <>
      <PageHeader title={context.name} badges={<ContextBadges context={context} />}>
        <span className="truncate">{context.server}</span>
      </PageHeader>
      <Empty
        icon={CircleOff}
        title="Terraform has destroyed this cluster"
        actions={
          <Button variant="primary" onClick={() => removeContext(context.name)}>
            Remove context
          </Button>
        }
      >
        Its context is still in your kubeconfig. You can undo the removal.
      </Empty>
    </>
  );
}
