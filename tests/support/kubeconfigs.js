import { readFile } from "node:fs/promises";
import { json, ok } from "./process.js";

/** A kubeconfig in which each name is a context with a cluster and a user of its own. The first is current. */
export function kubeconfigOf(...names) {
  const list = (entry) => names.map((name) => `- name: ${name}\n${entry(name)}`).join("");
  return `apiVersion: v1
kind: Config
current-context: ${names[0]}
clusters:
${list((name) => `  cluster:\n    server: https://${name}.invalid\n`)}contexts:
${list((name) => `  context:\n    cluster: ${name}\n    user: ${name}\n`)}users:
${list((name) => `  user:\n    token: token-of-${name}\n`)}`;
}

/** The same with names of any text, and a server that refuses connections at once. */
export function deadKubeconfig(names, { server = "https://127.0.0.1:1", user } = {}) {
  const section = (key, entry) =>
    `${key}s:\n${names.map((name) => `  - ${JSON.stringify({ name, [key]: entry(name) })}\n`).join("")}`;
  return [
    `apiVersion: v1\nkind: Config\ncurrent-context: ${JSON.stringify(names[0])}\n`,
    section("cluster", () => ({ server })),
    section("user", (name) => user ?? { token: `token of ${name}` }),
    section("context", (name) => ({ cluster: name, user: name })),
  ].join("");
}

/**
 * Writes the user's kubeconfig with contexts that lead to the lab as its admin. The first is current.
 * Each may replace its `user`, change its `cluster` and set a `namespace`.
 *
 * @example await useLab(world, { lab: {}, stranger: { user: { token: "unknown" } } });
 */
export async function useLab(world, contexts = { lab: {} }) {
  const lab = await json(world.lab.kubectl("config", "view", "--raw", "--flatten", "-o=json"));
  const list = (entry) => Object.entries(contexts).map(([name, own]) => ({ name, ...entry(own, name) }));
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": Object.keys(contexts)[0],
    clusters: list(({ cluster }) => ({ cluster: { ...lab.clusters[0].cluster, ...cluster } })),
    users: list(({ user }) => ({ user: user ?? lab.users[0].user })),
    contexts: list(({ namespace }, name) => ({ context: { cluster: name, user: name, namespace } })),
  };
  await world.write(world.kubeconfig, JSON.stringify(config, null, 2));
}

export function read(file) {
  return readFile(file, "utf8");
}

/** What kubectl takes the current context to be. */
export async function currentContext(world) {
  return (await ok(world.kubectl("config", "current-context"))).trimEnd();
}

/** The contexts that kubectl sees, sorted. */
export async function contextNames(world) {
  return (await ok(world.kubectl("config", "get-contexts", "-o=name"))).split("\n").filter(Boolean);
}

export function namespaceOf(world, context) {
  return ok(world.kubectl("config", "view", "--minify", `--context=${context}`, "-o=jsonpath={..namespace}"));
}
