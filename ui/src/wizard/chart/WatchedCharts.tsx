import { FolderSearch } from "lucide-react";
import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { List } from "../../components/List";
import { Path } from "../../components/Page";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import type { ChartRef } from "../../wire";
import { chooseChart, dispatch } from "../store";

export function WatchedCharts({ chosen }: { chosen?: ChartRef }) {
  // No event tells of new charts, so look whenever the list is shown.
  const { data, error, refetch } = useCall("local_charts", {}, { staleTime: 0 });
  if (error) return <Failed problem={error} retry={refetch} />;
  if (!data) return <Loading>Looking for charts…</Loading>;
  if (data.length === 0) {
    const browse = () => dispatch({ type: "browse", picker: { origin: "Repository" } });
    return (
      <Empty
        icon={FolderSearch}
        title="No local charts"
        actions={<Button onClick={browse}>Browse repositories</Button>}
      >
        Charts in your watched folders are listed here.
      </Empty>
    );
  }
  return (
    <List
      id="watched-charts"
      label="Charts in watched folders"
      rows={data}
      rowKey={({ path }) => path}
      selected={chosen?.chart}
      onSelect={({ path }) => chooseChart({ chart: path, repo: null, version: null })}
      render={({ name, version, path }) => ({ title: name, aside: version, subtitle: <Path>{path}</Path> })}
    />
  );
}
