import { Package } from "lucide-react";
import { useCall } from "../../backend/queries";
import { Select } from "../../components/Field";
import { Markdown } from "../../components/Markdown";
import { Notice } from "../../components/Notice";
import { Empty, Failed, Loading } from "../../components/Placeholder";
import { dotted } from "../../lib/text";
import type { Chart, ChartRef } from "../../wire";
import type { Draft } from "../draft";
import { chooseChart } from "../store";
import styles from "./Chart.module.css";

export function ChartDetails({ choice }: { choice: Draft["choice"] }) {
  if (!choice) {
    return (
      <Empty icon={Package} title="No chart chosen">
        Pick one to read about it. Nothing changes until you have reviewed it.
      </Empty>
    );
  }
  const { ref, chart, problem } = choice;
  return (
    <>
      {/* Kept while a chart opens or fails, so that another version can be picked. */}
      <div className={styles.head}>
        <div>
          <h2 className="truncate">{chart?.name ?? ref.chart}</h2>
          <p className="muted truncate">
            {dotted(
              ref.repo,
              chart && `Chart ${chart.version}`,
              chart?.appVersion && `App ${chart.appVersion}`,
            )}
          </p>
        </div>
        {ref.repo && <Versions chosen={ref} repo={ref.repo} />}
      </div>
      {chart ? (
        <About chart={chart} />
      ) : problem ? (
        <Failed problem={problem} retry={() => chooseChart(ref)} />
      ) : (
        <Loading>Fetching the chart…</Loading>
      )}
    </>
  );
}

function Versions({ chosen, repo }: { chosen: ChartRef; repo: string }) {
  const listed = useCall("repository_charts", { repo }).data?.find(({ name }) => name === chosen.chart);
  if (!listed) return null;
  return (
    <Select
      label="Chart version"
      options={listed.versions}
      value={chosen.version ?? listed.latest}
      onChange={(version) => chooseChart({ ...chosen, version })}
    />
  );
}

function About({ chart }: { chart: Chart }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section className={styles.about} aria-label="About the chart" tabIndex={0}>
      {chart.deprecated && (
        <Notice tone="warning" title="This chart is deprecated">
          <p>Its authors no longer maintain it.</p>
        </Notice>
      )}
      {chart.description && <p className="muted">{chart.description}</p>}
      {chart.readme.trim() ? (
        <Markdown text={chart.readme} />
      ) : (
        <p className="muted">This chart has no README.</p>
      )}
    </section>
  );
}
