import assert from "node:assert/strict";
import { eventually, journey, json, ok } from "./support/index.js";
import { currentContext, deadKubeconfig } from "./support/kubeconfigs.js";

journey("from terraform apply to a release, in the window and the tray", async (world) => {
  await world.write(world.kubeconfig, deadKubeconfig(["laptop"]));
  const desktop = await world.desktop();

  // The folder is picked once, and remembered.
  let window = await world.launch();
  await window.find("Drop a Terraform folder");
  await window.find("Already in your kubeconfig");
  await window.click("Choose folder…");
  await desktop.choosePath(world.workspace);
  await window.find("Waiting for terraform apply");
  await window.kill();
  window = await world.launch();
  await window.find("No clusters yet");

  // The cluster appears by itself.
  await world.apply();
  await desktop.notified("New cluster: harbour");
  await window.click({ text: "harbour", within: { css: "nav" } });

  // Connecting adds a context, and moves nothing.
  await window.click("Connect");
  await window.find("No releases yet");
  assert.equal(await currentContext(world), "laptop");
  assert.match(await ok(world.kubectl("--context=harbour", "get", "nodes")), /Ready/);

  // The tray switches.
  await desktop.tray.checks("laptop");
  await desktop.tray.click("harbour");
  await desktop.tray.checks("harbour");
  assert.equal(await currentContext(world), "harbour");
  await window.find("Current");

  // The wizard installs through Helm.
  await window.click("Install…");
  await window.click({ text: "hello", within: { label: "Charts" } });
  await window.click("Continue to values");
  await window.type({ label: "Namespace" }, "shop");
  await window.paste({ label: "Your values" }, "message: Ahoy\nauth:\n  password: open-sesame\n");
  await window.click("Continue to review");
  await window.find(/Install hello 0.1.0 as hello, in the new namespace shop on harbour/);
  assert.deepEqual(await json(world.helm("list", "-A", "-o", "json")), []);
  await window.click("Install release");
  await window.find({ css: "[role=log]", text: /\w/ });
  await window.find("Installed hello", { timeout: 90_000 });
  assert.deepEqual(await json(world.helm("get", "values", "hello", "-n", "shop", "-o", "json")), {
    message: "Ahoy",
    auth: { password: "open-sesame" },
  });
  const page = await ok(world.kubectl("get", "--raw", "/api/v1/namespaces/shop/services/hello:80/proxy/"));
  assert.match(page, /Ahoy/);
  await window.click("Done");

  // The list follows what others do.
  const row = { css: "tr", text: /hello/, within: { label: "Releases" } };
  assert.match(await window.text(row), /Deployed\s+1\s/);
  await ok(
    world.helm("upgrade", "hello", world.chart, "-n", "shop", "--reuse-values", "--set=message=Avast"),
  );
  await eventually(async () => assert.match(await window.text(row), /Deployed\s+2\s/));

  // The release shows its notes, values, manifest and history.
  await window.click({ text: "hello", within: { label: "Releases" } });
  await window.find(/hello is serving "Avast"/);
  await window.click("Values");
  await window.find(/password: •+/);
  assert.doesNotMatch(await window.text(), /open-sesame/);
  await window.click("Reveal secrets");
  await window.find(/password: open-sesame/);
  await window.click("Manifest");
  await window.find(/kind: Secret/);
  await window.click("History");
  await window.find({ css: "tr", text: /^2 Deployed .* Upgrade complete/ });
  await window.find({ css: "tr", text: /^1 Superseded/ });

  // The tray outlives the window, and brings it back.
  await desktop.closeWindow();
  await desktop.tray.click("laptop");
  await desktop.tray.checks("laptop");
  assert.equal(await currentContext(world), "laptop");
  await desktop.tray.click("Open Fitout");
  await desktop.window();
});
