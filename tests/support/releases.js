// Releases in the states that a user finds them in.

import { join } from "node:path";
import { eventually } from "./eventually.js";
import { json, ok } from "./process.js";

export const HELM_3 = join(process.env.FITOUT_PEER_TOOLS ?? "", "bin", "helm");

/** As Helm itself tells it. */
export async function statuses(world, name, ...options) {
  const history = await json(world.helm("history", name, "-o=json", ...options));
  return history.map(({ status }) => status);
}

/** Starts a Helm command that cannot finish, and kills it once `object` shows that it is under way. */
export async function killHelm(world, args, object) {
  const helm = world.start("helm", args);
  await eventually(() => ok(world.kubectl("get", ...object)));
  await helm.stop();
}

export async function exists(world, ...object) {
  return (await ok(world.kubectl("get", "--ignore-not-found", "-o=name", ...object))) !== "";
}

/** Changes an object as a person would, with `kubectl edit` and an editor that runs this sed script. */
export function edit(world, object, script, ...options) {
  const env = { KUBE_EDITOR: `sed -i '${script}'` };
  return ok(world.run("kubectl", ["edit", object, ...options], { env }));
}

/** Opens the window on the list of the lab's releases. */
export async function openReleases(world, options) {
  const window = await world.launch(options);
  await window.click({ text: "lab", within: { css: "nav" } });
  return window;
}

export async function openRelease(window, name) {
  await window.click({ text: name, within: { label: "Releases" } });
  await window.find({ css: "h1", text: name });
}

export const backToList = (window) => window.click({ label: "Releases on lab" });
export const rowOf = (name) => ({ css: "tr", text: new RegExp(`^${name} `), within: { label: "Releases" } });
export const inDialog = (text) => ({ text, within: { css: "[role=dialog]" } });
export const tab = (text) => ({ text, css: "[role=tab]" });
