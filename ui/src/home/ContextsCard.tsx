import { Ellipsis } from "lucide-react";
import { ClusterMark } from "../cluster/ClusterMark";
import { Card, Section } from "../components/Page";
import { Row } from "../components/Row";
import { ContextBadges } from "../context/ContextBadges";
import { count } from "../lib/text";
import { shortlist, useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";

/** The contexts that come from no watched folder. */
export function ContextsCard({ title }: { title: string }) {
  const { others } = useInventory();
  if (others.length === 0) return null;
  const shown = shortlist(others, 4);
  return (
    <Section title={title}>
      <Card>
        {shown.map((context) => (
          <Row
            key={context.name}
            icon={<ClusterMark context={context} />}
            title={context.name}
            detail={context.server}
            onClick={() => navigate({ at: "context", context: context.name })}
          >
            <ContextBadges context={context} />
          </Row>
        ))}
        {others.length > shown.length && (
          <Row
            icon={<Ellipsis className="muted" />}
            title={count(others.length - shown.length, "more context")}
            detail=""
            onClick={() => navigate({ at: "contexts" })}
          />
        )}
      </Card>
    </Section>
  );
}
