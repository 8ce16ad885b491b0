import { Badge } from "../components/Status";
import type { FoundCluster } from "../wire";

export function ClusterBadges({ cluster }: { cluster: FoundCluster }) {
  return (
    <>
      {cluster.isNew && <Badge tone="accent">New</Badge>}
      {cluster.tainted && <Badge tone="warning">Tainted</Badge>}
      {cluster.stale && <Badge tone="warning">Stale</Badge>}
      {!cluster.stale && cluster.missing.length > 0 && <Badge tone="warning">Incomplete</Badge>}
      {!cluster.context && <Badge>Not connected</Badge>}
    </>
  );
}
