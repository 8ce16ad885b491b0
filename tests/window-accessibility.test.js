import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { eventually, journey } from "./support/index.js";
import { openHarbour } from "./support/scenes.js";

const AXE = new URL("../ui/node_modules/axe-core/axe.min.js", import.meta.url);

journey("axe finds nothing serious on the way from a cluster to its release", async (world) => {
  const window = await openHarbour(world);
  await window.evaluate(`() => { ${await readFile(AXE, "utf8")} }`);
  const found = [];
  async function visit(locator, landmark) {
    await window.click(locator);
    await window.find(landmark);
    const serious = () =>
      window.evaluate(async () => {
        const { violations } = await globalThis.axe.run({ preload: false });
        return violations
          .filter(({ impact }) => impact === "serious" || impact === "critical")
          .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`);
      });
    // A colour that is still fading in has too little contrast.
    await eventually(async () => assert.deepEqual(await serious(), []), { timeout: 2000 }).catch(async () =>
      found.push(...(await serious()).map((fault) => `${locator.text ?? locator}: ${fault}`)),
    );
  }
  const tab = (text) => visit({ text, css: "[role=tab]" }, { text, css: "[aria-selected=true]" });

  for (const name of ["Stack", "Connection", "Terraform", "Releases"]) await tab(name);
  await visit("Install…", { label: "Charts" });
  await visit({ text: "hello", within: { label: "Charts" } }, "Continue to values");
  await visit("Continue to values", { label: "replicas" });
  await visit("Continue to review", "Install release");
  await visit("Install release", "Done");
  await visit("View release", "Overview");
  for (const name of ["Values", "Manifest", "History", "Drift", "Events", "Logs"]) await tab(name);
  await visit("Preferences", "Copy diagnostics");
  assert.deepEqual(found, []);
});
