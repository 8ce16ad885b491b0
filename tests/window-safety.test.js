import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { eventually, journey, ok } from "./support/index.js";
import { deadKubeconfig } from "./support/kubeconfigs.js";
import { draftHello, openHarbour } from "./support/scenes.js";

const inSidebar = (text) => ({ text, within: { css: "nav" } });

journey("an unreachable cluster and an unreadable state give a cause and a next step", async (world) => {
  const window = await openHarbour(world, { server: "https://127.0.0.1:1" });
  const failure = await window.text({ css: "[role=alert]" });
  assert.match(failure, /refused/);
  assert.match(failure, /Check that the cluster is running/);
  await window.find("Try again");

  // Once Terraform has the right address, the open page recovers by itself.
  await world.apply();
  await window.find("No releases yet");

  const state = join(world.workspace, "terraform.tfstate");
  const whole = await readFile(state, "utf8");
  await world.write(state, whole.slice(0, whole.length / 2));
  await window.click({ label: "1 problem" });
  await window.find(/terraform.tfstate: it ends early/);
  await window.find(/the .backup file beside it/);
  await window.find({ text: "harbour", within: { css: "main" } });
  await ok(world.kubectl("get", "nodes"));

  await world.write(state, whole);
  await window.gone(/it ends early/);
});

journey("markup in a README, in notes and in a name stays text", async (world) => {
  const markup = '<img id="planted" src="x" onerror="document.title=1">';
  await world.write(join(world.chart, "README.md"), `# Hello\n\nBefore ${markup} after\n`);
  await world.write(join(world.chart, "templates/NOTES.txt"), `Notes ${markup}`);
  await world.write(world.kubeconfig, deadKubeconfig([markup]));
  const window = await openHarbour(world);
  const staysText = async (locator) => {
    await window.find(locator);
    assert.equal(await window.evaluate(() => document.querySelectorAll("#planted").length), 0);
  };

  await staysText(inSidebar(markup));
  await draftHello(window, "replicas: 0");
  await window.click("Back");
  await staysText(/Before .*after/);
  await window.click("Continue to values");
  await window.click("Continue to review");
  await window.click("Install release");
  await staysText(`Notes ${markup}`);
});

journey("no cluster is contacted and no sign-in runs until a context is opened", async (world) => {
  let connections = 0;
  const listener = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  world.defer(() => listener.close());
  const server = `https://127.0.0.1:${listener.address().port}`;

  const signedIn = join(world.home, "signed-in");
  const apiVersion = "client.authentication.k8s.io/v1beta1";
  const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token: "t" } });
  const plugin = await world.write("plugin.sh", `touch '${signedIn}'; echo '${credential}'`);
  const names = Array.from({ length: 50 }, (_, index) => `team-${index + 10}`);
  const user = { exec: { apiVersion, command: "sh", args: [plugin] } };
  await world.write(world.kubeconfig, deadKubeconfig(names, { server, user }));
  await world.apply({ server });

  const window = await world.launch({ args: [world.workspace] });
  const desktop = await world.desktop();
  await window.click(inSidebar("harbour"));
  await window.find("Add to your kubeconfig");
  await window.click(inSidebar("Contexts"));
  await window.click("Tidy up…");
  await window.find(/Same server/);
  await desktop.closeWindow();
  await desktop.tray.click("Other contexts", /^team-10/, "team-11");
  await desktop.tray.checks("team-11");
  await ok(world.kubectl("config", "use-context", "team-12"));
  await desktop.tray.checks("team-12");
  assert.deepEqual({ connections, signedIn: existsSync(signedIn) }, { connections: 0, signedIn: false });

  // Both would have been noticed.
  await desktop.tray.click("Namespace: default", "List from the cluster");
  await eventually(() => connections > 0 && existsSync(signedIn));
});
