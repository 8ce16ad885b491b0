import { ClusterBadges } from "../cluster/ClusterBadges";
import { ClusterMark } from "../cluster/ClusterMark";
import { Row } from "../components/Row";
import { ContextBadges } from "../context/ContextBadges";
import { describeCluster, dotted } from "../lib/text";
import { routeTo, useInventory } from "../shell/inventory";
import { navigate } from "../shell/route";
import type { FoundCluster } from "../wire";

export function ClusterRows({ clusters }: { clusters: FoundCluster[] }) {
  const { contextNamed } = useInventory();
  return clusters.map((cluster) => {
    const context = contextNamed(cluster.context);
    return (
      <Row
        key={cluster.id}
        icon={<ClusterMark context={context} />}
        title={context?.name ?? cluster.name}
        detail={dotted(
          describeCluster(cluster),
          !cluster.distinction && cluster.workspace && `workspace ${cluster.workspace}`,
        )}
        onClick={() => navigate(routeTo(cluster))}
      >
        <ClusterBadges cluster={cluster} />
        {context && <ContextBadges context={context} />}
      </Row>
    );
  });
}
