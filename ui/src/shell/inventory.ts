import { useCall } from "../backend/queries";
import type { Context, FoundCluster } from "../wire";
import type { Route } from "./route";

/** Sources and contexts, joined. Both come from local files, so this contacts no cluster. */
export function useInventory() {
  // Many views mount this, and one that shows a failure must not set off another attempt.
  const sourcesQuery = useCall("sources", {}, { retryOnMount: false });
  const contextsQuery = useCall("contexts", {}, { retryOnMount: false });
  const sources = sourcesQuery.data ?? [];
  const contexts = contextsQuery.data?.contexts ?? [];
  const clusters = sources.flatMap((source) => source.clusters);
  const listed = new Set(clusters.map((cluster) => cluster.context));
  const byName = new Map<string | null, Context>(contexts.map((context) => [context.name, context]));
  return {
    sourcesQuery,
    contextsQuery,
    sources,
    contexts,
    clusters,
    /** Contexts that no listed cluster stands for. */
    others: contexts.filter(({ name }) => !listed.has(name)),
    contextNamed: (name: string | null) => byName.get(name),
    clusterOf: (context: Context) => clusters.find(({ id }) => id === context.cluster),
  };
}

/** A connected cluster opens as its context. */
export function routeTo(cluster: FoundCluster): Route {
  return cluster.context ? { at: "context", context: cluster.context } : { at: "cluster", id: cluster.id };
}

/** The first few contexts, and any further on that must not be missed. */
export function shortlist(contexts: Context[], length: number, open?: string | null) {
  return contexts.filter(({ name, current }, index) => index < length || current || name === open);
}
