import { Columns3, Package, SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import { retryCluster, useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Filter, Select } from "../components/Field";
import { Notice } from "../components/Notice";
import { Banners, Toolbar } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { type Sort, sorted } from "../components/sorting";
import { Table } from "../components/Table";
import { SignInButton } from "../connection/SignIn";
import { count, matches } from "../lib/text";
import { chartColumn, NAME, NAMESPACE, REVISION, STATUS, UPDATED, WORKLOADS } from "../release/columns";
import { Outdated } from "../release/Outdated";
import styles from "../release/Release.module.css";
import { isHeld } from "../release/ReleaseStatus";
import { useUpdates } from "../release/useUpdates";
import { useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";
import type { Context, Release } from "../wire";
import { startInstall } from "../wizard/store";

const VIEWS = ["All", "In trouble", "With updates"] as const;

export function Releases({ context }: { context: Context }) {
  const { data, error, isFetching } = useCall("releases", { context: context.name });
  const confinedTo = useCall("release_scope", { context: context.name }, { enabled: !!data }).data;
  const retry = () => retryCluster(context.name);
  if (!data) {
    if (!error) return <Loading>Reading releases…</Loading>;
    if (error.code === "signed-out") {
      return (
        <Failed problem={{ ...error, hint: null }} retry={retry}>
          <SignInButton variant="primary" target={{ context: context.name }} onDone={retry} />
        </Failed>
      );
    }
    return (
      <Failed problem={error} retry={retry}>
        <Button
          variant="primary"
          onClick={() => navigate({ at: "context", context: context.name, tab: "Connection" })}
        >
          Check the connection
        </Button>
      </Failed>
    );
  }
  return (
    <>
      <Banners>
        <Outdated problem={error} retry={retry} busy={isFetching} />
        {confinedTo && (
          <Notice tone="info" title={`You may list releases only in ${confinedTo.join(", ")}`} />
        )}
      </Banners>
      {data.length > 0 ? (
        <ReleaseTable context={context.name} releases={data} stale={!!error} />
      ) : (
        <Empty
          icon={Package}
          title="No releases yet"
          actions={<Button onClick={() => startInstall(context)}>Install a chart</Button>}
        >
          Whatever Helm installs on this cluster appears here, in every namespace.
        </Empty>
      )}
    </>
  );
}

function isInTrouble(release: Release) {
  const { status, unreadable, workloads } = release;
  return isHeld(release) || status === "failed" || !!unreadable || (workloads?.health ?? "ready") !== "ready";
}

function ReleaseTable({
  context,
  releases,
  stale,
}: {
  context: string;
  releases: Release[];
  stale: boolean;
}) {
  const [filter, setFilter] = useState("");
  const [view, setView] = useState<(typeof VIEWS)[number]>("All");
  /** With none, trouble comes first. */
  const [sort, setSort] = useState<Sort | null>(null);
  const hasOthers = useInventory().contexts.length > 1;
  const updateOf = useUpdates(context, releases);
  const columns = [NAME, NAMESPACE, chartColumn(updateOf), WORKLOADS, STATUS, REVISION, UPDATED];
  const sortBy = columns.find(({ title }) => title === sort?.column)?.sortBy;
  const ordered = useMemo(() => sorted(releases, sortBy, sort?.descending), [releases, sortBy, sort]);
  const isInView = { All: () => true, "In trouble": isInTrouble, "With updates": updateOf }[view];
  const rows = ordered
    .filter(isInView)
    .filter(({ name, namespace, chart, version, status, workloads, manager }) =>
      matches(
        filter,
        name,
        namespace,
        chart,
        version,
        status,
        workloads?.reason ?? null,
        manager?.tool ?? null,
      ),
    );
  function showAll() {
    setFilter("");
    setView("All");
  }
  return (
    <>
      <Toolbar>
        <Filter label="Filter releases" value={filter} onChange={setFilter} controls="releases" />
        <Select label="Releases to show" options={VIEWS} value={view} onChange={setView} />
        <div className={styles.tools}>
          <span className="muted truncate">
            {rows.length < releases.length && `${rows.length.toLocaleString("en")} of `}
            {count(releases.length, "release")}
            {stale && ", as last seen"}
          </span>
          {hasOthers && (
            <Button
              variant="quiet"
              icon={Columns3}
              aria-label="Compare with other clusters"
              onClick={() => navigate({ at: "compare", contexts: [context] })}
            />
          )}
        </div>
      </Toolbar>
      {rows.length === 0 ? (
        <Empty
          icon={SearchX}
          title="No release matches"
          actions={<Button onClick={showAll}>Clear filter</Button>}
        />
      ) : (
        <Table
          id="releases"
          label="Releases"
          columns={columns}
          rows={rows}
          rowKey={({ namespace, name }) => `${namespace}/${name}`}
          onOpen={({ namespace, name }) => navigate({ at: "release", context, namespace, name })}
          sorting={{ sort, onSort: setSort }}
        />
      )}
    </>
  );
}
