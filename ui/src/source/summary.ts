import type { Source } from "../wire";

/** Its own problems, and those of its remote states. */
export function problemsOf(source: Source) {
  return [...source.problems, ...source.remotes.flatMap((remote) => remote.problem ?? [])];
}

/** Why a source lists no cluster. */
export function whyEmpty(source: Source) {
  if (!source.scanned || source.remotes.some((remote) => remote.loading)) return "reading";
  if (problemsOf(source).length > 0) return "failed";
  return source.remotes.some((remote) => !remote.enabled) ? "off" : "waiting";
}

export function isAddress(source: Source) {
  return source.remotes.some((remote) => remote.id === source.path && remote.address === source.path);
}
