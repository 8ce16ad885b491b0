// Where the journeys through the window and the tray start from.
import { ok } from "./process.js";

/** A kubeconfig whose contexts each have a cluster and a user of their own. The first is current. */
export function kubeconfigOf(names, { server = "https://127.0.0.1:1", user } = {}) {
  const section = (key, entry) =>
    `${key}s:\n${names.map((name) => `  - ${JSON.stringify({ name, [key]: entry(name) })}\n`).join("")}`;
  return [
    `apiVersion: v1\nkind: Config\ncurrent-context: ${JSON.stringify(names[0])}\n`,
    section("cluster", () => ({ server })),
    section("user", (name) => user ?? { token: `token of ${name}` }),
    section("context", (name) => ({ cluster: name, user: name })),
  ].join("");
}

export async function currentContext(world) {
  return (await ok(world.kubectl("config", "current-context"))).trim();
}

export async function contextNames(world) {
  return (await ok(world.kubectl("config", "get-contexts", "-o", "name"))).split("\n").filter(Boolean);
}

export function namespaceOf(world, context) {
  return ok(world.kubectl("config", "view", "--minify", `--context=${context}`, "-o=jsonpath={..namespace}"));
}

/** Applies and connects the example cluster, and returns the window with that cluster open. */
export async function openHarbour(world, variables) {
  await world.apply(variables);
  await ok(world.fitout("connect", world.workspace, "--use"));
  const window = await world.launch({ args: [world.workspace] });
  await window.click({ text: "harbour", within: { css: "nav" } });
  return window;
}

/** Takes the wizard from an open cluster to the values of the example chart, and types these. */
export async function draftHello(window, values) {
  await window.click("Install…");
  await window.click({ text: "hello", within: { label: "Charts" } });
  await window.click("Continue to values");
  await window.paste({ label: "Your values" }, values);
}
