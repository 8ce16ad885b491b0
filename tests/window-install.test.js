import assert from "node:assert/strict";
import { eventually, journey, json, ok } from "./support/index.js";
import { draftHello, openHarbour } from "./support/scenes.js";

const VALUES = { label: "Your values" };
const releases = async (world) =>
  (await json(world.lab.helm("list", "-o", "json"))).map(({ name, status }) => `${name} ${status}`);

journey("the wizard installs an archive, and from a repository to production", async (world) => {
  const { url, archives } = await world.repository();
  const window = await openHarbour(world);
  const desktop = await world.desktop();

  await window.click("Install…");
  await window.click({ label: "Open a chart on this computer" });
  await window.click("Choose archive…");
  await desktop.choosePath(archives[0]);
  await window.click("Continue to values");
  await window.type({ label: "Release name" }, "packed");
  await window.click("Continue to review");
  await window.click("Install release");
  await window.click("Done");

  await window.click("Connection");
  await window.click({ label: "Production", css: "[role=switch]" });
  await window.click("Install…");
  await window.paste({ label: "Search, or paste an address" }, url);
  await window.click("Browse this repository");
  await window.find({ label: "Add to your repositories" });
  await window.click({ text: "hello", within: { label: "Charts" } });
  await window.click("Continue to values");
  await window.click("Continue to review");
  await window.type({ label: "Type harbour to confirm" }, "harbor");
  await window.find({ text: "Install release", css: ":disabled" });
  await window.type({ label: "Type harbour to confirm" }, "harbour");
  await window.click("Install release");
  await window.find("Installed hello");
  assert.deepEqual(await releases(world), ["hello deployed", "packed deployed"]);
});

journey("a failing chart gives its cause, and the values outlive it and the window", async (world) => {
  const window = await openHarbour(world);
  const desktop = await world.desktop();

  await draftHello(window, 'message: ""');
  await window.click("Continue to review");
  await window.find({ text: /message is required/, css: "[role=alert]" });
  await window.click("Edit values");
  assert.match(await window.text(VALUES), /message: ""/);
  assert.deepEqual(await releases(world), []);

  await window.paste(VALUES, "image: lab.invalid/absent:1");
  await window.click("Continue to review");
  await window.click("Install release");
  await window.find(/ErrImagePull|ImagePullBackOff/);
  await window.click("Cancel install");
  await window.find("Cancelled the install of hello");
  await window.find(/Revision 1 is recorded as failed/);
  assert.deepEqual(await releases(world), ["hello failed"]);

  await desktop.closeWindow();
  await desktop.tray.click("Open Fitout");
  await window.click("Edit values and retry");
  assert.match(await window.text(VALUES), /lab.invalid\/absent:1/);

  // The cluster is followed again, now that the window is back.
  await window.find(/This upgrades hello/);
  await ok(world.helm("uninstall", "hello"));
  await window.gone(/This upgrades hello/);

  // Quit asks before it drops the draft.
  await desktop.closeWindow();
  await desktop.tray.click("Quit");
  await desktop.closeWindow("Quit Fitout?");
  assert.match(await window.text(VALUES), /lab.invalid\/absent:1/);
});

journey("neither closing the window nor Quit ends a running install", async (world) => {
  // Its pod waits for this ConfigMap, so the install runs for as long as the test wants.
  await world.write(
    `${world.chart}/templates/gate.yaml`,
    `apiVersion: v1
kind: Pod
metadata: { name: gate }
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - { name: gate, image: "lab.invalid/busybox:1", command: [sleep, "600"], envFrom: [{ configMapRef: { name: open } }] }
`,
  );
  await ok(world.lab.kubectl("create", "namespace", "gated"));
  const window = await openHarbour(world);
  const desktop = await world.desktop();
  await window.click("Install…");
  await window.click({ text: "hello", within: { label: "Charts" } });
  await window.click("Continue to values");
  await window.paste({ label: "Namespace" }, "gated");
  await window.click("Continue to review");
  await window.click("Install release");

  await desktop.tray.find("Installing hello on harbour…");
  await desktop.closeWindow();
  await desktop.tray.click("Quit");
  await desktop.notified("Fitout will quit when its installs end");
  await ok(world.kubectl("create", "configmap", "open", "-n", "gated"));

  await desktop.notified("hello is ready", { timeout: 90_000 });
  assert.equal(
    (await json(world.helm("status", "hello", "-n", "gated", "-o", "json"))).info.status,
    "deployed",
  );
  await eventually(() => assert.rejects(desktop.tray.title(), /No program has a tray icon/));
});
