// Where the journeys through the window and the tray start from.
import { ok } from "./process.js";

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
