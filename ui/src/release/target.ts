/** Names a release, as the commands on one take it. */
export type Target = { context: string; namespace: string; name: string };
