import { List, SearchX } from "lucide-react";
import { useState } from "react";
import { ClusterMark } from "../cluster/ClusterMark";
import { Button } from "../components/Button";
import { Filter } from "../components/Field";
import { Banners, PageHeader, Toolbar } from "../components/Page";
import { Empty } from "../components/Placeholder";
import { type Column, Table } from "../components/Table";
import { count, matches } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";
import { openAddFolder } from "../source/AddFolder";
import type { Context } from "../wire";
import styles from "./Context.module.css";
import { ContextBadges } from "./ContextBadges";
import { KubeconfigProblems } from "./KubeconfigProblems";

const COLUMNS: Column<Context>[] = [
  {
    title: "Name",
    width: "48%",
    cell: (context) => (
      <span className={styles.name} title={context.name}>
        <ClusterMark context={context} />
        <span className="truncate">{context.name}</span>
        <ContextBadges context={context} />
      </span>
    ),
  },
  { title: "Server", cell: ({ server }) => <span className="muted">{server}</span> },
  {
    title: "Namespace",
    width: "20%",
    cell: ({ namespace }) => <span className="muted">{namespace ?? "default"}</span>,
  },
];

export function ContextsPage() {
  const { contexts } = useInventory();
  const [filter, setFilter] = useState("");
  const rows = contexts.filter(({ name, server, namespace }) => matches(filter, name, server, namespace));
  return (
    <>
      <PageHeader title="All contexts">{count(contexts.length, "context")} in your kubeconfig</PageHeader>
      <Banners>
        <KubeconfigProblems />
      </Banners>
      {contexts.length === 0 ? (
        <Empty
          icon={List}
          title="No contexts yet"
          actions={<Button onClick={openAddFolder}>Add folder</Button>}
        >
          Connect a cluster from a Terraform folder to make the first.
        </Empty>
      ) : (
        <>
          <Toolbar>
            <Filter label="Filter contexts" value={filter} onChange={setFilter} controls="contexts" />
          </Toolbar>
          {rows.length === 0 ? (
            <Empty icon={SearchX} title="No context matches" />
          ) : (
            <Table
              id="contexts"
              label="Contexts"
              columns={COLUMNS}
              rows={rows}
              rowKey={({ name }) => name}
              onOpen={({ name }) => navigate({ at: "context", context: name })}
            />
          )}
        </>
      )}
    </>
  );
}
