import { Badge, Status, type Tone } from "../components/Status";
import { HEALTH_TONES } from "../health/tones";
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

export function WorkloadsStatus({ release: { workloads } }: { release: Release }) {
  return (
    workloads && (
      <Status tone={workloads.health === "progressing" ? "waiting" : HEALTH_TONES[workloads.health]}>
        {workloads.reason ?? `${workloads.ready}/${workloads.wanted} ready`}
      </Status>
    )
  );
}

/** An operation is running on it, or was killed. */
export function isHeld({ status }: Release) {
  return STATUSES[status][0] === "waiting";
}

export function ManagerBadge({ release: { manager } }: { release: Release }) {
  return manager && <Badge>{manager.tool === "Tiller" ? "Helm 2" : manager.tool}</Badge>;
}
