import { History as HistoryIcon } from "lucide-react";
import { useCall } from "../backend/queries";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { type Column, Table } from "../components/Table";
import type { Release } from "../wire";
import { CHART, STATUS, UPDATED } from "./columns";
import type { Target } from "./target";

const COLUMNS: Column<Release>[] = [
  { title: "Revision", width: 92, cell: ({ revision }) => <strong>{revision}</strong> },
  STATUS,
  { ...CHART, width: "22%" },
  { title: "Description", cell: ({ description }) => <span title={description}>{description}</span> },
  UPDATED,
];

export function History({ target, onOpen }: { target: Target; onOpen: (revision: number) => void }) {
  const { data, error, refetch } = useCall("release_history", target);
  if (error) return <Failed problem={error} retry={refetch} />;
  if (!data) return <Loading>Reading the history…</Loading>;
  if (data.length === 0) return <Empty icon={HistoryIcon} title="Helm keeps no revisions of this release" />;
  return (
    <Table
      id="history"
      label="History"
      columns={COLUMNS}
      rows={data}
      rowKey={({ revision }) => String(revision)}
      onOpen={({ revision }) => onOpen(revision)}
    />
  );
}
