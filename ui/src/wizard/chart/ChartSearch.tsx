import { FolderOpen, Globe, SearchX, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { pickChartArchive, pickFolder } from "../../backend/transport";
import { Button } from "../../components/Button";
import { Filter, InlineForm } from "../../components/Field";
import { List } from "../../components/List";
import { Menu } from "../../components/Menu";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import { Status } from "../../components/Status";
import { count } from "../../lib/text";
import type { Draft, Picker } from "../draft";
import { chooseChart, dispatch } from "../store";
import styles from "./Chart.module.css";
import { AddRepository, LogIn } from "./Publisher";
import { keyOf } from "./rows";
import { useCharts } from "./useCharts";

const browse = (picker: Partial<Picker>) => dispatch({ type: "browse", picker });

/** Takes a path from a dialog or a drop, either of which may bring none. */
export function choosePath(path: string | null | undefined) {
  if (path) chooseChart({ chart: path, repo: null, version: null });
}

const FROM_DISK = [
  { label: "Choose folder…", run: () => pickFolder("Choose a chart folder").then(choosePath) },
  { label: "Choose archive…", run: () => pickChartArchive().then(choosePath) },
];

export function ChartSearch({ draft }: { draft: Draft }) {
  const { picker, choice } = draft;
  const charts = useCharts(draft);
  const { text, onHub, rows, problem, troubles } = charts;
  const search = useRef<HTMLDivElement>(null);
  useEffect(() => search.current?.querySelector("input")?.focus(), []);
  const browsed = picker.repo ? { chart: "", repo: picker.repo, version: null } : null;
  return (
    <>
      <div ref={search} className={styles.search}>
        <InlineForm onSubmit={charts.openFirst}>
          <Filter
            label="Search, or paste an address"
            value={picker.text}
            onChange={(text) => browse({ text, hub: null })}
            controls="charts"
          />
          <Menu items={FROM_DISK}>
            <Button icon={FolderOpen} aria-label="Open a chart on this computer" />
          </Menu>
        </InlineForm>
      </div>
      {onHub ? (
        <Scope title="On Artifact Hub" leave={() => browse({ hub: null })} />
      ) : browsed ? (
        <Scope title={browsed.repo} leave={() => browse({ repo: null })}>
          {!problem && <AddRepository chart={browsed} />}
        </Scope>
      ) : (
        <Scope title="Your folders and repositories">
          {charts.isUpdating && <Status tone="busy">Updating</Status>}
        </Scope>
      )}
      {problem ? (
        <Failed problem={problem} retry={charts.retry}>
          {browsed && <LogIn problem={problem} chart={browsed} then={charts.retry} />}
        </Failed>
      ) : rows.length > 0 ? (
        <List
          id="charts"
          label="Charts"
          rows={rows}
          rowKey={({ key }) => key}
          selected={choice ? keyOf(choice.ref) : undefined}
          onSelect={({ open }) => open()}
          render={(row) => row}
        />
      ) : charts.isWaiting ? (
        <Loading>Searching…</Loading>
      ) : (
        <Empty icon={SearchX} title={text ? "No chart matches" : "No charts here yet"}>
          {!onHub && "Paste a repository's URL, an oci:// address or a path, or drop a chart here."}
        </Empty>
      )}
      {troubles.length > 0 && (
        <details className={styles.troubles}>
          <summary>
            <Status tone="warning">{count(troubles.length, "source")} could not be updated</Status>
          </summary>
          {troubles.map(({ message }) => (
            <p key={message}>{message}</p>
          ))}
        </details>
      )}
      {text && !onHub && !charts.isAddress && (
        <div className={styles.hub}>
          <Button icon={Globe} onClick={() => browse({ hub: text })}>
            Search Artifact Hub
          </Button>
          <p className="muted">Sends these words to that public site.</p>
        </div>
      )}
    </>
  );
}

function Scope({ title, leave, children }: { title: string; leave?: () => void; children?: ReactNode }) {
  return (
    <div className={styles.scope}>
      <h2 className="truncate" title={title}>
        {title}
      </h2>
      {children}
      {leave && <Button variant="quiet" icon={X} aria-label="Back to your charts" onClick={leave} />}
    </div>
  );
}
