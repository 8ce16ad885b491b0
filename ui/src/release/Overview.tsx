import { useCall } from "../backend/queries";
import { Ago } from "../components/Ago";
import { Button } from "../components/Button";
import { Notice, ProblemNotice } from "../components/Notice";
import { Card, Facts, PageBody, Section, Verbatim } from "../components/Page";
import { Status } from "../components/Status";
import { HealthTree } from "../health/HealthTree";
import type { ReleaseDetail } from "../wire";
import type { Target } from "./target";

/** `live` is false for a past revision, which today's workloads say nothing about. */
export function Overview({ target, detail, live }: { target: Target; detail: ReleaseDetail; live: boolean }) {
  const { release, notes } = detail;
  const failed = release.status === "failed";
  return (
    <PageBody>
      {failed && (
        <Notice tone="bad" title={`Revision ${release.revision} failed`}>
          <p>{release.description}</p>
        </Notice>
      )}
      {release.unreadable && (
        <Notice tone="warning" title="Helm's record of this revision cannot be read">
          <p>{release.unreadable}</p>
        </Notice>
      )}
      {live && (
        <Section title="Workloads">
          <Health target={target} />
        </Section>
      )}
      <Section title="Release">
        <Card>
          <Facts
            facts={{
              Chart: release.chart && `${release.chart} ${release.version}`,
              "App version": release.appVersion,
              Namespace: release.namespace,
              Updated: release.updated && <Ago time={release.updated} />,
              Description: !failed && release.description,
            }}
          />
        </Card>
      </Section>
      {notes.trim() && (
        <Section title="Notes">
          <Verbatim>{notes}</Verbatim>
        </Section>
      )}
    </PageBody>
  );
}

function Health({ target }: { target: Target }) {
  // No event tells of pods, so this is the one query that polls; a failure waits for the user.
  const { data, error, refetch } = useCall("release_overview", target, {
    staleTime: 0,
    refetchInterval: ({ state }) => (state.error ? false : 2500),
  });
  if (error) {
    return (
      <ProblemNotice problem={error} tone="warning">
        <Button onClick={() => refetch()}>Try again</Button>
      </ProblemNotice>
    );
  }
  if (!data) return <Status tone="busy">Checking…</Status>;
  if (data.objects.length === 0) return <p className="muted">This release runs no workloads.</p>;
  return <HealthTree objects={data.objects} />;
}
