import { Badge, Status, type Tone } from "../components/Status";
import type { Release } from "../wire";

const STATUSES: Record<Release["status"], [Tone, string]> = {
  deployed: ["good", "Deployed"],
  failed: ["bad", "Failed"],
  "pending-install": ["waiting", "Pending install"],
  "pending-upgrade": ["waiting", "Pending upgrade"],
  "pending-rollback": ["waiting", "Pending rollback"],
  uninstalling: ["waiting", "Uninstalling"],
  uninstalled: ["neutral", "Uninstalled"],
  superseded: ["neutral", "Superseded"],
  unknown: ["warning", "Unknown"],
};

export function ReleaseStatus({ release }: { release: Release }) {
  const [tone, label] = STATUSES[release.status];
  return <Status tone={tone}>{label}</Status>;
}

/** An operation is running on it, or was killed. */
export function isHeld({ status }: Release) {
  return STATUSES[status][0] === "waiting";
}

export function ManagerBadge({ release: { manager } }: { release: Release }) {
  return manager && <Badge>{manager.tool === "Tiller" ? "Helm 2" : manager.tool}</Badge>;
}
