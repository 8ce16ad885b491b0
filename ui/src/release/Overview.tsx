import { Ago } from "../components/Ago";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { Card, Facts, PageBody, Section, Verbatim } from "../components/Page";
import { Status, type Tone } from "../components/Status";
import { Cause, HealthTree } from "../health/HealthTree";
import { Readiness } from "../health/Readiness";
import { dotted } from "../lib/text";
import type { HookRun, Release, ReleaseDetail, Repair } from "../wire";
import { Addresses } from "./Addresses";
import { DriftNotice } from "./Drift";
import { Outdated } from "./Outdated";
import styles from "./Release.module.css";
import { isHeld } from "./ReleaseStatus";
import type { Target } from "./target";
import { useOverview } from "./useLive";

/** More than this many faults are explained beside their objects instead. */
const FAULTS_ON_TOP = 3;

type Actions = {
  onShow: (tab: "Drift" | "Events" | "Logs") => void;
  onRepair: (repair: Repair) => void;
  onEditValues: () => void;
};

/** Without `actions` it is a past revision, which today's objects say nothing about. */
export function Overview(props: { target: Target; detail: ReleaseDetail; actions?: Actions }) {
  const { target, detail, actions } = props;
  const { release, notes, hooks } = detail;
  const { manager } = release;
  return (
    <PageBody>
      {actions && <Live target={target} release={release} {...actions} />}
      {hooks.length > 0 && <Hooks hooks={hooks} />}
      <Section title="Release">
        <Card>
          <Facts
            facts={{
              Chart: `${release.chart} ${release.version}`,
              "App version": release.appVersion,
              Namespace: release.namespace,
              Updated: release.updated && <Ago time={release.updated} />,
              Description: (!actions || release.status !== "failed") && release.description,
              "Managed by": manager && dotted(manager.tool, manager.name),
              "Stored in": release.driver === "ConfigMap" && "ConfigMaps",
            }}
          />
        </Card>
      </Section>
      {notes.trim() && (
        <Section title="Notes">
          <Verbatim>{notes.replace(/^\s*\n/, "").trimEnd()}</Verbatim>
        </Section>
      )}
    </PageBody>
  );
}

function Live({ target, release, ...actions }: { target: Target; release: Release } & Actions) {
  const { data, error, refetch } = useOverview(target);
  const faults = data?.faults ?? [];
  return (
    <>
      <div className={styles.notices}>
        <Standing release={release} {...actions} />
        <Outdated problem={error} retry={refetch} />
        {faults.slice(0, FAULTS_ON_TOP).map(({ object, alike, health, trouble }) => {
          const tab = trouble.log.length > 0 ? "Logs" : "Events";
          return (
            <Notice
              key={object}
              tone={health === "failing" ? "bad" : "warning"}
              title={
                <>
                  <span className={styles.faulty}>
                    {object}: {trouble.reason}
                  </span>{" "}
                  {trouble.pod && <span className={styles.pod}>Pod {trouble.pod}</span>}
                </>
              }
              actions={<Button onClick={() => actions.onShow(tab)}>View {tab.toLowerCase()}</Button>}
            >
              <Cause trouble={trouble} />
              {alike.length > 0 && <p className={styles.clamped}>Likewise: {alike.join(", ")}</p>}
            </Notice>
          );
        })}
        <DriftNotice target={target} onShow={() => actions.onShow("Drift")} />
      </div>
      <Section title="Objects" aside={data && <Readiness objects={data.objects} />}>
        {!data ? (
          !error && <Status tone="busy">Checking…</Status>
        ) : data.objects.length === 0 ? (
          <p className="muted">This release has no objects.</p>
        ) : (
          <HealthTree objects={data.objects} explains={faults.length > FAULTS_ON_TOP} />
        )}
      </Section>
      {data && <Addresses target={target} overview={data} />}
    </>
  );
}

/** What Helm's own status asks of the user. */
function Standing({ release, onRepair, onEditValues }: { release: Release } & Actions) {
  const { status, revision, updated, description } = release;
  if (isHeld(release)) {
    return (
      <Notice
        tone="warning"
        title={`Revision ${revision} is ${status}`}
        actions={<Button onClick={() => onRepair({ action: "recover", way: null })}>Recover…</Button>}
      >
        <p>
          Helm is at work on it, or was killed
          {updated && status !== "uninstalling" && (
            <>
              ; it began <Ago time={updated} />
            </>
          )}
          . Until that ends, it cannot be upgraded.
        </p>
      </Notice>
    );
  }
  if (status !== "failed") return null;
  return (
    <Notice
      tone="bad"
      title={`Revision ${revision} failed`}
      actions={
        <>
          <Button onClick={onEditValues}>Edit values…</Button>
          {revision > 1 && (
            <Button onClick={() => onRepair({ action: "rollback", revision: null })}>Roll back…</Button>
          )}
        </>
      }
    >
      <p className={styles.clamped} title={description}>
        {description}
      </p>
    </Notice>
  );
}

const PHASES: Record<string, Tone> = { Succeeded: "good", Failed: "bad", Running: "waiting" };

function Hooks({ hooks }: { hooks: HookRun[] }) {
  return (
    <Section title="Hooks">
      <Card>
        {hooks.map(({ kind, name, events, phase, started }) => (
          <div key={dotted(kind, name, ...events)} className={styles.row}>
            <span className="truncate">
              {name} <span className={styles.aside}>{dotted(kind, events.join(", "))}</span>
            </span>
            <span className={styles.aside}>{started && <Ago time={started} />}</span>
            <Status tone={PHASES[phase] ?? "neutral"}>{phase || "Not run"}</Status>
          </div>
        ))}
      </Card>
    </Section>
  );
}
