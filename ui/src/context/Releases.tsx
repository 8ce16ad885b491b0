import { Package, SearchX } from "lucide-react";
import { useState } from "react";
import { retryCluster, useCall } from "../backend/queries";
import { Button } from "../components/Button";
import { Filter } from "../components/Field";
import { ProblemNotice } from "../components/Notice";
import { Banners, Toolbar } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { type Column, Table } from "../components/Table";
import { count, matches } from "../lib/text";
import { CHART, REVISION, STATUS, UPDATED } from "../release/columns";
import { navigate } from "../shell/route";
import type { Context, Release } from "../wire";
import { startInstall } from "../wizard/store";
import styles from "./Context.module.css";

const COLUMNS: Column<Release>[] = [
  {
    title: "Name",
    cell: ({ name }) => (
      <span className={styles.name} title={name}>
        <span className="truncate">{name}</span>
      </span>
    ),
  },
  {
    title: "Namespace",
    width: "16%",
    cell: ({ namespace }) => (
      <span className="muted" title={namespace}>
        {namespace}
      </span>
    ),
  },
  CHART,
  STATUS,
  REVISION,
  UPDATED,
];

export function Releases({ context }: { context: Context }) {
  const { data, error, isFetching } = useCall("releases", { context: context.name });
  const retry = () => retryCluster(context.name);
  if (!data) return error ? <Failed problem={error} retry={retry} /> : <Loading>Reading releases…</Loading>;
  return (
    <>
      <Banners>
        {error && (
          <ProblemNotice problem={error}>
            <Button busy={isFetching} onClick={retry}>
              Try again
            </Button>
          </ProblemNotice>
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
  const rows = releases.filter(({ name, namespace, chart, status }) =>
    matches(filter, name, namespace, chart, status),
  );
  return (
    <>
      <Toolbar>
        <Filter label="Filter releases" value={filter} onChange={setFilter} controls="releases" />
        <span className="muted truncate">
          {filter && `${rows.length.toLocaleString("en")} of `}
          {count(releases.length, "release")}
          {stale && ", as last seen"}
        </span>
      </Toolbar>
      {rows.length === 0 ? (
        <Empty
          icon={SearchX}
          title="No release matches"
          actions={<Button onClick={() => setFilter("")}>Clear filter</Button>}
        />
      ) : (
        <Table
          id="releases"
          label="Releases"
          columns={COLUMNS}
          rows={rows}
          rowKey={({ namespace, name }) => `${namespace}/${name}`}
          onOpen={({ namespace, name }) => navigate({ at: "release", context, namespace, name })}
        />
      )}
    </>
  );
}
