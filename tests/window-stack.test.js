import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeChart } from "./support/charts.js";
import { newCluster } from "./support/control-plane.js";
import { eventually, journey, ok } from "./support/index.js";
import { draftHello, openHarbour } from "./support/scenes.js";
import {
  destroyCluster,
  gate,
  NO_PODS,
  openGate,
  revisions,
  STACK,
  stepNode,
  valuesOf,
  writeStack,
} from "./support/stacks.js";

const WITH_SECRET = STACK.replace("tf:output.login", "env:SHOP_LOGIN");
const SLOW = { timeout: 90_000 };
const AUTOMATIC = { label: "Apply to new clusters automatically", css: "[role=switch]" };

/** Shows only offers, and keeps them until they are clicked. */
const DUNSTRC = `[others]
summary = "*"
skip_display = yes
[offers]
summary = "Apply the stack*"
skip_display = no
timeout = 0
`;

journey("a new cluster is offered its stack, and the next one gets it unasked", async (world) => {
  await writeStack(world, { operator: { "templates/gate.yaml": gate() }, stack: WITH_SECRET });
  const window = await world.launch({ args: [world.workspace] });
  const desktop = await world.desktop();
  await window.find({ text: /infra/, within: { css: "nav" } });
  await world.apply();
  assert.match((await desktop.notified("Apply the stack to harbour?")).body, /infra\/fitout.yaml/);

  await desktop.tray.click("Apply the stack to harbour…");
  await window.type({ label: "SHOP_LOGIN" }, "planted-typed\n");
  await window.find("4 to install");
  await window.click(stepNode("marker", "To install"));
  await window.find(/checked after buoys/);
  assert.deepEqual(await revisions(world), {});
  await window.click("Apply");
  await window.find(stepNode("buoys", "Failed"), SLOW);
  await window.find(stepNode("echo", "Installed"));
  await window.find(stepNode("shop", "Not started"));
  await window.find(/hook/i);

  await openGate(world, "marine");
  await window.click("Resume…");
  await window.click("Apply");
  await window.find(stepNode("shop", "Installed"), SLOW);
  const shop = { replicas: 2, host: "shop.one.test", login: "planted-typed" };
  assert.deepEqual(await valuesOf(world, "shop", "shop"), shop);

  await window.click(AUTOMATIC);
  await window.find({ ...AUTOMATIC, css: "[aria-checked=true]" });
  await destroyCluster(world);
  await desktop.notified("harbour was destroyed");
  await writeChart(world, "buoys", NO_PODS);
  await world.write("infra/fitout.yaml", STACK);
  const next = await newCluster(world);
  await world.apply(next.variables);
  await eventually(() => desktop.notifications().some(({ body }) => body.includes("has changed since")));
  await window.find("Review and apply");
  await window.click("Allow as it is now");
  await window.find({ ...AUTOMATIC, css: "[aria-checked=true]" });

  await destroyCluster(world);
  await world.apply({ ...next.variables, name: "port", zone: "two.test" });
  await window.click(/Stack on port: Waiting for the API server/);
  await next.start();
  await window.find("Waiting for the first node");
  await next.node({ ready: false });
  await window.find("Waiting for nodes: 0/1 ready");
  assert.deepEqual(await revisions(world, next), {});
  await next.node({ ready: true });
  await window.find("4 installed", SLOW);
  assert.equal((await valuesOf(world, "shop", "shop", next)).host, "shop.two.test");
});

journey("a production cluster that is made anew gets its stack only once it is named", async (world) => {
  await writeStack(world, { operator: NO_PODS });
  await world.write(".config/dunst/dunstrc", DUNSTRC);
  const window = await openHarbour(world);
  const desktop = await world.desktop();
  await ok(world.fitout("contexts", "production", "harbour"));
  await window.click("Stack");
  await window.click(AUTOMATIC);
  await window.find({ ...AUTOMATIC, css: "[aria-checked=true]" });
  await window.click("Connection");

  await destroyCluster(world);
  await desktop.notified("harbour was destroyed");
  const next = await newCluster(world);
  await next.start();
  await next.node({ ready: true });
  await world.apply({ ...next.variables, zone: "two.test" });
  assert.match((await desktop.notified("Apply the stack to harbour?")).body, /marked production/);
  await eventually(async () => (await ok(world.run("dunstctl", ["count", "displayed"]))).trim() === "1");
  await ok(world.run("dunstctl", ["action"]));
  await window.find("4 to install", SLOW);
  assert.deepEqual(await revisions(world, next), {});

  await window.click("Apply…");
  await window.type({ label: "Type harbour to confirm" }, "harbour");
  await window.click("Apply stack");
  await window.find("4 installed", SLOW);
  assert.equal((await valuesOf(world, "shop", "shop", next)).host, "shop.two.test");
  assert.deepEqual(await revisions(world), {});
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
  await window.gone("Add to the stack");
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

  await window.click("Plan");
  await window.click("Record as this stack’s");
  await window.click("Dismiss");
  assert.match(
    await ok(world.lab.kubectl("get", "secrets", "-A", "-l=fitout-stack", "-o=name")),
    /hello\.v1/,
  );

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
