import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../backend/transport";
import type { Release } from "../wire";

const FRESH_FOR = 15 * 60_000;

/** Gives the newer version of a release's chart, if its recorded source has one. */
export function useUpdates(context: string, releases: Release[] = []) {
  const isRead =
    releases.length > 0 && releases.every((each) => each.chart || each.unreadable || each.manager);
  // Sources are asked again only when a release has moved, or after a while.
  const revisions = releases.reduce((sum, { revision }) => sum + revision, 0);
  const { data } = useQuery({
    queryKey: ["release_updates", { context }, releases.length, revisions],
    queryFn: () => call("release_updates", { context }),
    enabled: isRead,
    placeholderData: keepPreviousData,
    refetchInterval: FRESH_FOR,
  });
  return ({ namespace, name, version }: Release) =>
    data?.find((each) => each.name === name && each.namespace === namespace && each.installed === version)
      ?.latest;
}
