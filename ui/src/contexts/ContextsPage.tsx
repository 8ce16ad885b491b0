import { Import, List, SearchX, Sparkles, Undo2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Filter } from "../components/Field";
import { Banners, PageHeader, Toolbar } from "../components/Page";
import { Empty } from "../components/Placeholder";
import { KubeconfigProblems } from "../context/KubeconfigProblems";
import { removeContexts, undo } from "../context/operations";
import { count, matches } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { openAddFolder } from "../source/AddFolder";
import type { Context } from "../wire";
import styles from "./Contexts.module.css";
import { ContextsTable } from "./ContextsTable";
import { ImportDialog } from "./ImportDialog";
import { ProductionSuggestion } from "./ProductionSuggestion";
import { TidyDialog } from "./TidyDialog";

/** The whole kubeconfig. It contacts no cluster, unless one is asked for its namespaces. */
export function ContextsPage() {
  const { contexts, contextsQuery } = useInventory();
  const [dialog, setDialog] = useState<"import" | "tidy">();
  const close = () => setDialog(undefined);
  const lastEdit = contextsQuery.data?.undo;
  return (
    <>
      <PageHeader
        title="Contexts"
        actions={
          <>
            {lastEdit && (
              <Button variant="quiet" icon={Undo2} aria-label={`Undo: ${lastEdit}`} onClick={undo} />
            )}
            <Button icon={Sparkles} onClick={() => setDialog("tidy")}>
              Tidy up…
            </Button>
            <Button icon={Import} onClick={() => setDialog("import")}>
              Import…
            </Button>
          </>
        }
      >
        {count(contexts.length, "context")} in your kubeconfig
      </PageHeader>
      <Banners>
        <KubeconfigProblems />
        <ProductionSuggestion contexts={contexts} />
      </Banners>
      {contexts.length > 0 ? (
        <Listing contexts={contexts} />
      ) : contextsQuery.data?.problems.length ? (
        <Empty icon={List} title="No contexts could be read">
          Fitout reads your kubeconfig again whenever it changes.
        </Empty>
      ) : (
        <Empty
          icon={List}
          title="No contexts yet"
          actions={<Button onClick={openAddFolder}>Add folder</Button>}
        >
          Connect a cluster from a Terraform folder, or import a kubeconfig.
        </Empty>
      )}
      {dialog === "import" && <ImportDialog onClose={close} />}
      {dialog === "tidy" && <TidyDialog onClose={close} />}
    </>
  );
}

function Listing({ contexts }: { contexts: Context[] }) {
  const [filter, setFilter] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const rows = contexts.filter(({ name, server, namespace }) => matches(filter, name, server, namespace));
  // What the filter hides is never removed unseen.
  const selected = rows.map(({ name }) => name).filter((name) => ticked.includes(name));
  const clear = () => setTicked([]);
  return (
    <>
      <Toolbar>
        <Filter label="Filter contexts" value={filter} onChange={setFilter} controls="contexts" />
        {selected.length > 0 && (
          <div className={styles.buttons}>
            <Button variant="quiet" onClick={clear}>
              Deselect
            </Button>
            <Button variant="danger" onClick={() => removeContexts(selected, clear)}>
              Remove {count(selected.length, "context")}
            </Button>
          </div>
        )}
      </Toolbar>
      {rows.length === 0 ? (
        <Empty
          icon={SearchX}
          title="No context matches"
          actions={<Button onClick={() => setFilter("")}>Clear filter</Button>}
        />
      ) : (
        <ContextsTable rows={rows} ticked={ticked} onTick={setTicked} />
      )}
    </>
  );
}
