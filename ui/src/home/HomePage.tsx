import { Plus } from "lucide-react";
import { ClusterMark } from "../cluster/ClusterMark";
import { Button } from "../components/Button";
import { Card, PageBody, PageHeader, Section } from "../components/Page";
import { Row } from "../components/Row";
import { Status, StatusIcon } from "../components/Status";
import { KubeconfigProblems } from "../context/KubeconfigProblems";
import { count, dotted } from "../lib/text";
import { useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";
import { openAddFolder } from "../source/AddFolder";
import { ClusterRows } from "../source/ClusterRows";
import { problemsOf, whyEmpty } from "../source/summary";
import type { Source } from "../wire";
import { ContextsCard } from "./ContextsCard";
import { FirstRun } from "./FirstRun";

export function HomePage() {
  const { sources, clusters, contexts } = useInventory();
  if (sources.length === 0) return <FirstRun />;
  const current = contexts.find((context) => context.current);
  return (
    <>
      <PageHeader
        title="Overview"
        actions={
          <Button icon={Plus} onClick={openAddFolder}>
            Add folder
          </Button>
        }
      >
        <span className="truncate">
          {dotted(
            `${count(clusters.length, "cluster")} in ${count(sources.length, "source")}`,
            current && `kubectl points at ${current.name}`,
          )}
        </span>
      </PageHeader>
      <PageBody>
        <KubeconfigProblems />
        {sources.map((source) => (
          <SourceSection key={source.path} source={source} />
        ))}
        <ContextsCard title="Other contexts" />
      </PageBody>
    </>
  );
}

function SourceSection({ source }: { source: Source }) {
  const open = () => navigate({ at: "source", path: source.path });
  const problems = problemsOf(source);
  const [problem] = problems;
  const why = whyEmpty(source);
  return (
    <Section
      title={source.label}
      aside={source.runs.length > 0 && <Status tone="busy">Terraform is running</Status>}
    >
      <Card>
        <ClusterRows clusters={source.clusters} />
        {problem && (
          <Row
            icon={<StatusIcon tone="warning" />}
            title={count(problems.length, "problem")}
            detail={problem.message}
            onClick={open}
          />
        )}
        {!problem && source.clusters.length === 0 && (
          <Row
            icon={<ClusterMark />}
            title={why === "reading" ? "Reading…" : "No clusters yet"}
            detail={
              why === "off"
                ? "Its remote state is switched off"
                : why === "waiting" && "Waiting for terraform apply"
            }
            onClick={open}
          />
        )}
      </Card>
    </Section>
  );
}
