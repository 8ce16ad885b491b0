// What the list of releases and a release's history have in common.
import { Ago } from "../components/Ago";
import { Status } from "../components/Status";
import type { Column } from "../components/Table";
import type { Release } from "../wire";
import styles from "./Release.module.css";
import { ReleaseStatus } from "./ReleaseStatus";

export const CHART: Column<Release> = {
  title: "Chart",
  cell: ({ chart, version, unreadable }) => (
    <span className={styles.chart} title={unreadable ?? `${chart} ${version}`}>
      {unreadable ? (
        <Status tone="warning">Unreadable record</Status>
      ) : (
        <>
          <span className="truncate">{chart}</span> <span className="muted truncate">{version}</span>
        </>
      )}
    </span>
  ),
};

export const STATUS: Column<Release> = {
  title: "Status",
  width: 152,
  cell: (release) => <ReleaseStatus release={release} />,
};

export const REVISION: Column<Release> = {
  title: "Rev.",
  width: 48,
  cell: ({ revision }) => <span className="muted">{revision}</span>,
};

export const UPDATED: Column<Release> = {
  title: "Updated",
  width: 108,
  cell: ({ updated }) => <span className="muted">{updated && <Ago time={updated} />}</span>,
};
