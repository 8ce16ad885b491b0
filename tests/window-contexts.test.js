import assert from "node:assert/strict";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { eventually, journey, ok } from "./support/index.js";
import { contextNames, currentContext, deadKubeconfig, namespaceOf } from "./support/kubeconfigs.js";
import { openHarbour } from "./support/scenes.js";

const CONTEXTS = { text: "Contexts", within: { css: "nav" } };
const inDialog = (text) => ({ text, within: { css: "[role=dialog]" } });

async function act(window, context, action) {
  await window.click({ label: `Actions for ${context}` });
  await window.click({ text: action, css: "[role=menuitem]" });
}

journey("the Contexts screen edits the kubeconfig, and undoes", async (world) => {
  const hasContexts = (...names) =>
    eventually(async () => assert.deepEqual(await contextNames(world), names));
  await world.write(world.kubeconfig, `# Mine.\n${deadKubeconfig(["laptop"])}`);
  const window = await openHarbour(world);
  const desktop = await world.desktop();
  await window.click(CONTEXTS);

  await act(window, "harbour", "Rename…");
  await window.type({ label: "New name" }, "laptop\n");
  await window.find(inDialog("Choose another name."));
  await window.type({ label: "New name" }, "dock\n");
  await hasContexts("dock", "laptop");

  await act(window, "dock", "Set namespace…");
  await window.click("List from the cluster");
  await window.click({ label: "Namespaces in the cluster" });
  await desktop.xdotool("key", "End", "Return");
  await window.click("Save");
  await eventually(async () => assert.equal(await namespaceOf(world, "dock"), "kube-system"));

  const exported = join(world.home, "dock.yaml");
  await act(window, "dock", "Export…");
  await desktop.saveAs(exported);
  await window.find(/Exported dock/);
  assert.match(await ok(world.kubectl("--kubeconfig", exported, "get", "nodes")), /Ready/);
  assert.equal((await stat(exported)).mode & 0o777, 0o600);

  await window.click("Import…");
  await window.click("Choose a file…");
  await desktop.choosePath(
    await world.write("more.yaml", deadKubeconfig(["mine", "yours"], { user: { token: "same" } })),
  );
  await hasContexts("dock", "laptop", "mine", "yours");

  await desktop.copy(deadKubeconfig(["pasted"]));
  await window.click("Import…");
  await window.click({ label: "Kubeconfig text" });
  await window.press("Control+v");
  await window.click(inDialog("Import"));
  await hasContexts("dock", "laptop", "mine", "pasted", "yours");

  await window.click("Tidy up…");
  await window.click({ label: "Context yours" });
  await window.find({ text: "Remove", css: ":disabled" });
  await window.click({ label: "Context yours" });
  await window.click("Remove 1");
  await hasContexts("dock", "laptop", "mine", "pasted");

  const before = await readFile(world.kubeconfig, "utf8");
  await window.click({ label: "Select mine" });
  await window.click({ label: "Select pasted" });
  await window.click("Remove 2 contexts");
  await hasContexts("dock", "laptop");
  await window.click({ label: "Undo: Remove 2 contexts" });
  await eventually(async () => assert.equal(await readFile(world.kubeconfig, "utf8"), before));
  assert.match(before, /^# Mine\./);
});

journey("the window suggests a production mark, and offers the way back", async (world) => {
  await world.write(world.kubeconfig, deadKubeconfig(["dev", "prod-eu"]));
  const window = await world.launch();
  await window.click(CONTEXTS);
  await window.find("prod-eu looks like production");
  await window.click("Mark as production");
  await window.gone("prod-eu looks like production");

  await act(window, "prod-eu", "Make current");
  await window.click("Return later");
  await window.click("In 15 minutes");
  await window.find(/It returns to dev at/);
  await window.click("Stay here");
  await window.find(/Return to dev\?/);
  assert.equal(await currentContext(world), "prod-eu");
  await window.click("Return now");
  await window.gone(/which is production/);
  assert.equal(await currentContext(world), "dev");
});

journey("Preferences start Fitout at login, and give the quick switcher a shortcut", async (world) => {
  await world.write(world.kubeconfig, deadKubeconfig(["dev", "staging-eu", "staging-us"]));
  const window = await world.launch();
  const desktop = await world.desktop();
  await window.click("Preferences");

  const entry = join(world.home, ".config/autostart/Fitout.desktop");
  await window.click({ label: "Start at login" });
  await window.find({ css: "[role=switch][aria-checked=true]" });
  const text = await readFile(entry, "utf8");
  assert.match(text, /^\[Desktop Entry\]\nType=Application$/m);
  assert(text.includes(`\nExec="${join(process.env.FITOUT_BIN, "fitout-desktop")}" --tray\n`), text);
  await window.click({ label: "Start at login" });
  await eventually(() => assert.rejects(stat(entry), { code: "ENOENT" }));

  await window.click("Record shortcut");
  await desktop.xdotool("key", "ctrl+alt+j");
  await window.find("Ctrl+Alt+J");
  await eventually(async () => {
    await desktop.xdotool("key", "ctrl+alt+j");
    await window.find({ label: "Quick switcher", css: "[role=dialog]" }, { timeout: 1000 });
  });
  await desktop.xdotool("type", "stus");
  await window.gone({ text: "staging-eu", within: { label: "Results" } });
  await desktop.xdotool("key", "Return");
  await window.find("kubectl now points at staging-us");
  assert.equal(await currentContext(world), "staging-us");

  // The palette leads there too.
  await window.press("Control+k");
  await window.click("Switch context…");
  await window.find({ label: "Switch kubectl to…", css: ":focus" });
  await window.find({ label: "Results", text: /^staging-us Current dev staging-eu$/ });
  await window.press("Escape");

  // A window that opens only for the switcher goes with it.
  await desktop.closeWindow();
  await eventually(async () => {
    await desktop.xdotool("key", "ctrl+alt+j");
    return (await desktop.windows()).length === 1;
  });
  // Nothing drives this window, so only its closing tells that the page has loaded.
  await eventually(async () => {
    await desktop.xdotool("key", "Escape");
    return (await desktop.windows()).length === 0;
  });
  await desktop.tray.checks("staging-us");
});

journey("a shortcut that another application holds is reported, and can be cleared", async (world) => {
  // The window manager has it.
  await world.write("fitout/settings.json", JSON.stringify({ shortcut: "Alt+Tab" }));
  const window = await world.launch();
  await window.click("Preferences");
  await window.find("Choose one that no other application uses.");
  await window.click("Clear");
  await window.find("Record shortcut");
  await window.gone("Choose one that no other application uses.");
});
