// The wizard's last two steps, when things are not as they should be.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFile, rm } from "node:fs/promises";
import { BUOY, buoyCrd, claim, configMap, hookJob } from "./support/charts.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { draftHello, openHarbour } from "./support/scenes.js";

const DIALOG = { css: "[role=dialog]" };
/** The wizard has read the revision that the values are written against. */
const SEEN = /Your values replace all of its overrides/;
const overrides = (world) => json(world.helm("get", "values", "hello", "-o=json"));

journey(
  "an upgrade by someone else while the editor is open is not undone, and the draft is kept",
  async (world) => {
    await ok(world.lab.helm("install", "hello", world.chart, "--set=replicas=0"));
    const window = await openHarbour(world);
    await window.find("hello");
    await draftHello(window, "replicas: 0\nmessage: Mine");
    await window.find(SEEN);

    await ok(world.helm("upgrade", "hello", world.chart, "--set=replicas=0,message=Theirs"));
    await window.click("Continue to review");
    await window.find(/Somebody has made revision 2 of “hello” while you were editing/);
    await window.find({ text: /Theirs/, within: { label: "Their change" } });
    await window.gone("Upgrade release");
    await window.click("Edit values");
    assert.match(await window.text({ label: "Your values" }), /message: Mine/);

    await window.click("Continue to review");
    await window.find("Upgrade release");
    await ok(world.helm("upgrade", "hello", world.chart, "--set=replicas=0,message=Again"));
    await window.click("Upgrade release");
    await window.find(/Somebody has changed “hello” since the review/);
    assert.equal((await overrides(world)).message, "Again");

    await window.click("Review again");
    await window.click("Review mine anyway");
    await window.click("Upgrade release");
    await window.find("Upgraded hello");
    assert.equal((await overrides(world)).message, "Mine");
  },
);

journey(
  "a review blocks on a finding until its remedy is chosen, and shows changed defaults",
  async (world) => {
    await ok(world.lab.helm("install", "hello", world.chart, "--set=replicas=0"));
    await world.write(
      `${world.chart}/values.yaml`,
      "{replicas: 2, message: Ahoy, image: 'lab.invalid/busybox:1', auth: {password: other}}",
    );
    await world.write(
      `${world.chart}/templates/more.yaml`,
      `${configMap({ name: "theirs" })}\n---\n${claim("data", "fast")}`,
    );
    await ok(world.lab.kubectl("create", "configmap", "theirs"));
    world.defer(() => world.kubectl("delete", "pvc/data"));
    const window = await openHarbour(world);
    const desktop = await world.desktop();

    await draftHello(window, "replicas: 0");
    await window.click("Continue to review");
    await window.find(/already has ConfigMap theirs, from outside Helm/);
    await window.find(/no StorageClass “fast”/);
    await window.find({ text: "Upgrade release", css: ":disabled" });
    await window.click("The chart's defaults");
    assert.match(
      await window.text({ label: "Changed defaults" }),
      /replicas\s+1\s+2\s+0\s+Stays.*auth\.password\s+"•+"/s,
    );

    await window.click("Take over");
    await window.find(/This takes ConfigMap theirs over/);
    await window.click("Upgrade release");
    await window.find(/PersistentVolumeClaim data is stuck/);
    await desktop.notified("hello is not getting ready");
    await window.click("Cancel upgrade");
    await window.find(/Revision 2 is recorded as failed/);

    await window.click("Roll back to revision 1…");
    await window.click({ css: "[type=submit]", within: DIALOG });
    await window.find("Rolled back hello");
    await window.click({ text: "Done", within: DIALOG });
    await window.gone("Roll back to revision 1…");
    assert.equal((await json(world.helm("status", "hello", "-o=json"))).info.description, "Rollback to 1");
  },
);

journey(
  "what stops Helm's own preview is a finding too, and the other checks are not called passed",
  async (world) => {
    world.defer(() => world.kubectl("delete", "crd/buoys.test.invalid"));
    const ballast = await world.write(`${world.chart}/ballast`, randomBytes(900_000));
    await world.write(`${world.chart}/templates/buoy.yaml`, BUOY);
    await appendFile(`${world.chart}/Chart.yaml`, 'kubeVersion: "<1.20.0"\n');
    const window = await openHarbour(world);
    const hasFailed = async (check, message) => {
      await window.find({ text: message, within: { css: "[role=alert]" } });
      await window.find({ label: "Failed", within: { text: check, css: "li" } });
      await window.find({ label: "Not run", within: { text: "Permissions", css: "li" } });
      await window.find({ text: "Install release", css: ":disabled" });
    };

    await draftHello(window, "replicas: 0");
    await window.click("Continue to review");
    await hasFailed("Kubernetes version", /needs <1\.20\.0, and the cluster runs v1\.\d+/);
    await ok(world.run("sed", ["-i", "/kubeVersion/d", `${world.chart}/Chart.yaml`]));
    await window.click("Check again");
    await hasFailed("CRDs", /no CRD for Buoy/);
    await ok(world.run("kubectl", ["apply", "-f", "-"], { input: buoyCrd() }));
    await eventually(() => ok(world.kubectl("get", "buoys")));
    await window.click("Check again");
    await hasFailed("Size", /too large for Helm to store/);
    await rm(ballast);
    await window.click("Check again");
    await window.find({ text: "Install release", css: ":enabled" });
  },
);

journey("an upgrade deletes a volume claim only once the release's name is typed", async (world) => {
  const template = await world.write(`${world.chart}/templates/claim.yaml`, claim("data"));
  world.defer(() => world.kubectl("delete", "pvc/data"));
  await ok(world.lab.helm("install", "hello", world.chart, "--set=replicas=0"));
  await rm(template);
  const window = await openHarbour(world);

  await draftHello(window, "replicas: 0");
  await window.click("Continue to review");
  await window.find({ text: /deletes the volume claim data/, within: { css: "[role=alert]" } });
  await window.click("Delete it");
  await window.type({ label: "Type hello to confirm" }, "hell");
  await window.find({ text: "Upgrade release", css: ":disabled" });
  await ok(world.kubectl("get", "pvc/data"));
  await window.press("o");
  await window.click("Upgrade release");
  await window.find("Upgraded hello");
  await eventually(() => fails(world.kubectl("get", "pvc/data"), /not found/));
});

journey(
  "success shows the way to the service, and a load balancer's address when it comes",
  async (world) => {
    const service = await ok(world.run("cat", [`${world.chart}/templates/service.yaml`]));
    await world.write(`${world.chart}/templates/service.yaml`, `${service}  type: LoadBalancer\n`);
    const window = await openHarbour(world);

    await draftHello(window, "message: Ahoy");
    await window.click("Continue to review");
    await window.find("Install release");
    await window.click("Install release");
    await window.find("Installed hello", { timeout: 90_000 });
    await window.find(/hello is serving "Ahoy"/);
    await window.find("Service hello is still waiting");
    await window.find(/kubectl --context=harbour .* service\/hello 8080:80/);

    const status = JSON.stringify({ status: { loadBalancer: { ingress: [{ hostname: "hello.invalid" }] } } });
    await ok(world.kubectl("patch", "service/hello", "--subresource=status", "-p", status));
    await window.find("http://hello.invalid");
    await window.gone("Service hello is still waiting");
  },
);

journey("a failed first install can be uninstalled, and tried again with its chart mended", async (world) => {
  const hook = `${world.chart}/templates/hook.yaml`;
  await world.write(hook, "{{ broken");
  const window = await openHarbour(world);

  await draftHello(window, "replicas: 0");
  await window.paste({ label: "Namespace" }, "shop");
  await window.click("Continue to review");
  await window.find(/A template of the chart is broken/);
  await world.write(hook, hookJob("migrate", "pre-install", "echo no such table; exit 1"));
  await window.click("Read the chart again");
  await window.click("Install release");
  await window.find("Could not install hello", { timeout: 90_000 });
  await window.find(/Hook Job migrate is stuck/);
  await window.find({ text: "no such table", css: "pre" });

  await window.click("Uninstall…");
  await window.type({ label: /Type hello to confirm/ }, "hello");
  await window.click({ css: "[type=submit]", within: DIALOG });
  await window.find("Uninstalled hello");
  await window.click({ text: "Done", within: DIALOG });

  await world.write(hook, "");
  await window.click("Edit values and retry");
  await window.click("Continue to review");
  await window.click("Install release");
  await window.find("Installed hello");
  assert.deepEqual(await json(world.helm("get", "values", "hello", "-n=shop", "-o=json")), { replicas: 0 });
});

journey("a release that a killed Helm holds is recovered from the review", async (world) => {
  await ok(world.lab.helm("install", "hello", world.chart, "--set=replicas=0"));
  const window = await openHarbour(world);
  const killed = world.start("helm", [
    "upgrade",
    "hello",
    world.chart,
    "--wait",
    "--set=image=lab.invalid/absent:1",
  ]);
  await window.find(/pending.upgrade/i);
  await killed.stop();

  await draftHello(window, "replicas: 0");
  await window.find(SEEN);
  await window.click("Continue to review");
  await window.click("Recover…");
  await window.click({ css: "[type=submit]", within: DIALOG });
  await window.click({ text: "Done", within: DIALOG });
  await window.click("Review mine anyway");
  await window.find("Upgrade release");
});
