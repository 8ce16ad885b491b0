import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { writeChart } from "./support/charts.js";
import { eventually, journey, ok } from "./support/index.js";
import { draftHello, openHarbour } from "./support/scenes.js";
import { destroyCluster, gate, openGate, revisions, STACK, valuesOf, writeStack } from "./support/stacks.js";

const AUTOMATIC = { label: "Apply to new clusters automatically", css: "[role=switch]" };

/** A second endpoint for the lab, which refuses connections until it is opened. */
async function lateEndpoint(world) {
  const lab = new URL(await ok(world.lab.kubectl("config", "view", "--minify", "-o=jsonpath={..server}")));
  const relay = createServer((socket) => {
    const onward = connect(lab.port, lab.hostname);
    for (const end of [socket, onward]) end.on("error", () => {});
    socket.pipe(onward).pipe(socket);
  });
  world.defer(() => relay.close());
  return { server: `https://${lab.hostname}:16443`, open: () => relay.listen(16443, lab.hostname) };
}

journey("a new cluster is offered its stack, and the next one gets it unasked", async (world) => {
  await writeStack(world, { operator: { "templates/gate.yaml": gate() } });
  const window = await world.launch({ args: [world.workspace] });
  const desktop = await world.desktop();
  await window.find({ text: /infra/, within: { css: "nav" } });
  await world.apply();
  await desktop.notified("Apply the stack to harbour?");

  await desktop.tray.click("Apply the stack to harbour…");
  await window.find("4 to install");
  await window.click({ label: "marker: To install" });
  await window.find(/checked after buoys/);
  assert.deepEqual(await revisions(world), {});
  await window.click("Apply");
  await window.find({ label: "buoys: Failed" });
  await window.find({ label: "echo: Installed" });
  await window.find({ label: "shop: Not started" });
  await window.find(/hook/i);

  await openGate(world, "marine");
  await window.click("Resume…");
  await window.click("Apply");
  await window.find({ label: "shop: Installed" });
  assert.equal((await valuesOf(world, "shop", "shop")).host, "shop.one.test");

  await window.click(AUTOMATIC);
  await window.find({ ...AUTOMATIC, css: "[aria-checked=true]" });
  await destroyCluster(world);
  await writeChart(world, "buoys", { "templates/gate.yaml": "" });
  await world.apply();
  await eventually(() => desktop.notifications().some(({ body }) => body.includes("has changed since")));
  await window.find("Review and apply");
  await window.click("Allow as it is now");
  await window.find({ ...AUTOMATIC, css: "[aria-checked=true]" });
  assert.deepEqual(await revisions(world), {});

  await ok(world.terraform("destroy", "-auto-approve"));
  const endpoint = await lateEndpoint(world);
  await world.apply({ name: "port", zone: "two.test", server: endpoint.server });
  await window.click(/Stack on port: Waiting for the API server/);
  endpoint.open();
  await window.find("4 installed");
  assert.equal((await valuesOf(world, "shop", "shop")).host, "shop.two.test");
});

journey("the wizard adds to a stack, whose faults, export and teardown show in its tab", async (world) => {
  const window = await openHarbour(world);
  await window.click("Stack");
  await window.find("Make a stack…");
  await draftHello(window, `message: at \${cluster:name}`);
  await window.click("Continue to review");
  await window.click("Install release");
  await window.click("Add to stack…");
  await window.click("Add 1 release");
  await window.find("Added 1 release to the stack");
  const file = join(world.workspace, "fitout.yaml");
  const text = await readFile(file, "utf8");
  assert.match(text, /chart: "?\.\/charts\/hello"?\n +values:\n +message: at \$\{cluster:name\}/);
  await window.click("Done");

  await world.write(file, STACK.replace("needs: [buoys]", "needs: [shop]"));
  await window.find(/line 7: The needs form a cycle/);
  await world.write(file, text);
  await window.click({ label: "More for this stack" });
  await window.click("Export…");
  await eventually(async () => assert.match(await window.text({ label: "Exported stack" }), /at harbour/));

  await window.click({ label: "More for this stack" });
  await window.click("Tear down…");
  await window.find("1 to remove");
  await window.click("Tear down…");
  await window.find({ text: "Remove stack", css: ":disabled" });
  await window.type({ label: "Type harbour to confirm" }, "harbour");
  await window.click("Remove stack");
  await window.find("Ready for terraform destroy");
  assert.deepEqual(await revisions(world), {});
});
