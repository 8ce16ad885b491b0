import { retryCluster, useCall } from "../../backend/queries";
import { useSettled } from "../../lib/hooks";
import type { Target } from "../../release/target";
import type { Problem, Release } from "../../wire";

export type Installed = {
  /** The release that this would upgrade. */
  release?: Release;
  /** Its masked overrides: empty if there is no such release, undefined while that is not known. */
  overrides?: string;
  problem?: Problem;
  retry: () => void;
};

export function useInstalled(target: Target): Installed {
  const { context, namespace, name } = target;
  const retry = () => retryCluster(context);
  const list = useCall("releases", { context });
  const listed = list.data?.find((each) => each.name === name && each.namespace === namespace);
  // A user who may not list every namespace can still ask for one release.
  const key = `${namespace}/${name}`;
  const settled = useSettled(key) === key;
  const enabled = listed !== undefined || (list.isError && settled && name !== "");
  const detail = useCall("release", { ...target, revision: null, reveal: false }, { enabled });
  const overrides = useCall("editable_values", target, { enabled });

  const absent = !listed && (list.isSuccess || detail.error?.code === "not-found");
  const release = listed ?? detail.data?.release;
  if (absent || release?.status === "uninstalled") return { overrides: "", retry };
  return { release, overrides: overrides.data, problem: overrides.error ?? undefined, retry };
}
