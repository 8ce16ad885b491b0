import { ScrollText, SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import { Button, CopyButton } from "../components/Button";
import { Filter, Select } from "../components/Field";
import { Banners, Toolbar } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { count, cx, matches } from "../lib/text";
import type { PodLine } from "../wire";
import { Lines } from "./Lines";
import styles from "./Lines.module.css";
import { Outdated } from "./Outdated";
import release from "./Release.module.css";
import type { Target } from "./target";
import { useLogs } from "./useLogs";

const ALL = "All containers";
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

const sourceOf = ({ pod, container }: { pod: string; container: string }) => `${pod}/${container}`;

export function Logs({ target, onShowOverview }: { target: Target; onShowOverview: () => void }) {
  const { data, error, refetch } = useLogs(target);
  const [filter, setFilter] = useState("");
  const [source, setSource] = useState(ALL);
  const all = data?.lines;
  const lines = useMemo(
    () =>
      all?.filter((line) => (source === ALL || source === sourceOf(line)) && matches(filter, line.text)) ??
      [],
    [all, filter, source],
  );
  if (error && !all?.length) return <Failed problem={error} retry={refetch} />;
  if (!data?.sources) return <Loading>Finding its pods…</Loading>;
  if (data.lines.length === 0) {
    return (
      <Empty
        icon={ScrollText}
        title={data.sources.length > 0 ? "Nothing logged yet" : "No container has started"}
        actions={data.sources.length === 0 && <Button onClick={onShowOverview}>View its objects</Button>}
      >
        Lines appear here as its pods write them.
      </Empty>
    );
  }
  const previousUntil = new Map(data.sources.map((each) => [sourceOf(each), each.previousUntil]));
  const sources = [...previousUntil.keys()];
  const width = Math.max(...sources.map((name) => name.length));
  const render = (line: PodLine, index: number) => (
    <div key={index} className={cx(styles.line, styles.log)}>
      <span title={line.time}>{CLOCK.format(new Date(line.time))}</span>
      {source === ALL && sources.length > 1 && (
        <span className={styles.source}>{sourceOf(line).padEnd(width)}</span>
      )}
      {line.time <= (previousUntil.get(sourceOf(line)) ?? "") && (
        <span className={styles.previous}>previous run</span>
      )}
      {line.text}
    </div>
  );
  return (
    <>
      <Banners>
        <Outdated problem={error} retry={refetch} />
      </Banners>

      <Toolbar>
        <Filter label="Filter lines" value={filter} onChange={setFilter} controls="logs" />
        <Select label="Container" options={[ALL, ...sources]} value={source} onChange={setSource} />
        <div className={release.tools}>
          <span className="muted truncate">
            {count(lines.length, "line")}
            {data.leftOut > 0 && `, without ${count(data.leftOut, "more container")}`}
          </span>
          <CopyButton label="Copy lines" text={lines.map(({ text }) => text).join("\n")} />
        </div>
      </Toolbar>
      {lines.length === 0 ? (
        <Empty icon={SearchX} title="No line matches" />
      ) : (
        <Lines id="logs" label="Logs" lines={lines} render={render} follows />
      )}
    </>
  );
}
