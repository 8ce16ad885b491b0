import { Library, SearchX } from "lucide-react";
import { useCall } from "../../backend/queries";
import { Button } from "../../components/Button";
import { Filter, InlineForm, Input, Select } from "../../components/Field";
import { List } from "../../components/List";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import { Badge } from "../../components/Status";
import { matches } from "../../lib/text";
import type { ChartRef } from "../../wire";
import type { Picker } from "../draft";
import { chooseChart, dispatch } from "../store";
import styles from "./Chart.module.css";

const browse = (picker: Partial<Picker>) => dispatch({ type: "browse", picker });

export function RepositoryCharts({ picker, chosen }: { picker: Picker; chosen?: ChartRef }) {
  const repositories = useCall("repositories", {}, { staleTime: 0 });
  const names = repositories.data?.map(({ name }) => name) ?? [];
  const repo = picker.repo ?? names[0];
  return (
    <>
      <div className={styles.controls}>
        {repo && names.length > 0 && (
          <Select label="Repository" options={names} value={repo} onChange={(repo) => browse({ repo })} />
        )}
        <InlineForm onSubmit={() => browse({ repo: picker.repoUrl.trim() })}>
          <Input
            aria-label="Repository URL"
            placeholder={names.length > 0 ? "Or a repository URL" : "Repository URL"}
            value={picker.repoUrl}
            onChange={(event) => browse({ repoUrl: event.target.value })}
          />
          <Button type="submit" disabled={!picker.repoUrl.trim()}>
            Browse
          </Button>
        </InlineForm>
      </div>
      {repo ? (
        <Charts
          key={repo}
          repo={repo}
          filter={picker.filter}
          selected={chosen?.repo === repo ? chosen.chart : undefined}
        />
      ) : repositories.error ? (
        <Failed problem={repositories.error} retry={repositories.refetch} />
      ) : repositories.isPending ? (
        <Loading />
      ) : (
        <Empty icon={Library} title="No repositories">
          Enter a URL above. Those that you add with helm repo add are listed here too.
        </Empty>
      )}
    </>
  );
}

function Charts({ repo, filter, selected }: { repo: string; filter: string; selected?: string }) {
  const { data, error, refetch } = useCall("repository_charts", { repo });
  if (error) return <Failed problem={error} retry={refetch} />;
  if (!data) return <Loading>Reading the index…</Loading>;
  const rows = data.filter(({ name, description }) => matches(filter, name, description));
  return (
    <>
      <div className={styles.filter}>
        <Filter
          label="Filter charts"
          value={filter}
          onChange={(filter) => browse({ filter })}
          controls="charts"
        />
      </div>
      {rows.length === 0 ? (
        <Empty
          icon={SearchX}
          title={data.length === 0 ? "This repository has no charts" : "No chart matches"}
        />
      ) : (
        <List
          id="charts"
          label="Charts"
          rows={rows}
          rowKey={({ name }) => name}
          selected={selected}
          onSelect={({ name, latest }) => chooseChart({ chart: name, repo, version: latest })}
          render={({ name, latest, deprecated, description }) => ({
            title: name,
            aside: deprecated ? <Badge tone="warning">Deprecated</Badge> : latest,
            subtitle: description,
          })}
        />
      )}
    </>
  );
}
