import { useCall } from "../../backend/queries";
import { Badge } from "../../components/Status";
import { dotted, PROVIDERS } from "../../lib/text";
import { useInventory } from "../../shell/inventory";
import type { AddOn } from "../../wire";
import { chooseChart, leaveWizard, startUpgrade } from "../store";
import styles from "./AddOns.module.css";

export function useAddOns(context: string) {
  const addOns = useCall("add_ons", { context }, { staleTime: 0 }).data ?? [];
  const releases = useCall("releases", { context }).data ?? [];
  const releaseOf = (addOn: AddOn) =>
    releases.find(({ chart, status }) => chart === addOn.chart && status !== "uninstalled");
  /** One that is installed is upgraded, since a second copy would fight the first. */
  function open(addOn: AddOn) {
    const release = releaseOf(addOn);
    if (!release) return chooseChart(addOn.source, { name: addOn.name, namespace: addOn.namespace });
    leaveWizard(() =>
      startUpgrade({ context, namespace: release.namespace, name: release.name }, addOn.chart),
    );
  }
  return { addOns, releaseOf, open };
}

export function AddOns({ context }: { context: string }) {
  const { addOns, releaseOf, open } = useAddOns(context);
  const { contextNamed, clusterOf } = useInventory();
  const known = contextNamed(context);
  const cluster = known && clusterOf(known);
  const cloud = cluster && cluster.provider !== "other" && PROVIDERS[cluster.provider];
  return (
    <section className={styles.addOns} aria-label="Recommended add-ons">
      <header>
        <h2>Recommended for {cloud || "any cluster"}</h2>
        <p className="muted">
          {cloud
            ? "Each fills in its values from this cluster's Terraform state."
            : "Each starts from the values that most clusters need."}
        </p>
      </header>
      <ul>
        {addOns.map((addOn) => {
          const release = releaseOf(addOn);
          return (
            <li key={addOn.chart}>
              <button type="button" disabled={!!addOn.installedBy && !release} onClick={() => open(addOn)}>
                <strong className="truncate" title={addOn.title}>
                  {addOn.title}
                </strong>
                {(release || addOn.installedBy) && (
                  <Badge tone={release?.status === "failed" ? "bad" : "good"}>
                    {release?.status === "failed" ? "Failed" : "Installed"}
                  </Badge>
                )}
                <span className={styles.description}>{addOn.description}</span>
                <span className={styles.version} title={addOn.installedBy ?? undefined}>
                  {release
                    ? dotted(release.version, `${release.namespace}/${release.name}`)
                    : addOn.installedBy
                      ? `By ${addOn.installedBy}`
                      : `${addOn.source.version ?? "The latest"} into ${addOn.namespace}`}
                </span>
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
