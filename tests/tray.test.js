import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually, journey, ok } from "./support/index.js";
import { contextNames, currentContext, deadKubeconfig, namespaceOf } from "./support/kubeconfigs.js";

async function startInTray(world, ...folders) {
  await world.startApp("--tray", ...folders);
  const desktop = await world.desktop();
  await desktop.tray.find("Quit");
  return desktop;
}

async function withProduction(world) {
  await world.write(world.kubeconfig, deadKubeconfig(["dev", "prod", "staging"]));
  await world.write("fitout/settings.json", JSON.stringify({ production: ["prod"] }));
  return startInTray(world);
}

journey("the tray follows kubectl, and shows production at a glance", async (world) => {
  const desktop = await withProduction(world);
  const { tray } = desktop;
  await tray.checks("dev");
  await eventually(async () => assert.equal(await tray.title(), "dev"));
  const calm = await tray.icon();

  await ok(world.kubectl("config", "use-context", "prod"));
  await tray.checks("prod (production)");
  await desktop.notified("Now on production: prod");
  await eventually(async () => assert.equal(await tray.title(), "prod"));
  await eventually(async () => assert.notDeepEqual(await tray.icon(), calm));

  await tray.click("staging");
  await eventually(async () => assert.deepEqual(await tray.icon(), calm));
  // A click on the checked entry must not clear its mark.
  await tray.click("staging");
  await tray.checks("staging");
  assert.deepEqual(await desktop.windows(), []);
});

journey("a timed return leaves production, unless another switch calls it off", async (world) => {
  const desktop = await withProduction(world);
  const { tray } = desktop;
  await tray.click("prod (production)");
  await tray.click("Return to dev", "In 1 hour");
  await tray.find(/^Returning to dev at/);
  await ok(world.kubectl("config", "use-context", "staging"));
  await tray.checks("staging");
  await tray.click("prod (production)");

  await tray.click("Return to staging", "In 1 minute");
  await tray.find(/^Returning to staging at/);
  assert.equal(await currentContext(world), "prod");
  await desktop.notified("Back on staging", { timeout: 120_000 });
  assert.equal(await currentContext(world), "staging");
});

journey("with 500 contexts, recent ones come first and no menu is long", async (world) => {
  const names = Array.from({ length: 500 }, (_, index) => `team-${index + 100}`);
  await world.write(world.kubeconfig, deadKubeconfig(names));
  await world.apply();
  await ok(world.fitout("connect", world.workspace));
  const { tray } = await startInTray(world, world.workspace);

  await tray.click("Other contexts", "team-575 – team-599", "team-590");
  await tray.checks("team-590");
  await tray.click(/infra$/, "harbour");
  await tray.checks("harbour");

  const items = await tray.items();
  assert.deepEqual(
    items.slice(0, 3).map(({ label }) => label),
    ["harbour", "team-590", "team-100"],
  );
  const menus = (items) => [items, ...items.flatMap((item) => menus(item.items))];
  assert(menus(items).every((menu) => menu.length <= 25));
  const labels = new Set(
    menus(items)
      .flat()
      .map(({ label }) => label),
  );
  assert(names.every((name) => labels.has(name)));
});

journey("the tray follows a cluster from new, through re-created, to destroyed", async (world) => {
  await world.write(world.kubeconfig, deadKubeconfig(["laptop"]));
  await world.apply({ name: "first" });
  await ok(world.fitout("connect", world.workspace));
  const desktop = await startInTray(world, world.workspace);
  const { tray } = desktop;
  // Once its group shows, the folder has been read, and what comes after is new.
  await eventually(async () => (await tray.items()).some(({ label }) => label.endsWith("infra")));

  await world.apply({ server: "https://127.0.0.1:1" });
  await tray.click("Remove first (destroyed)");
  await tray.click("Connect harbour (new)");
  await desktop.notified("Added harbour to your kubeconfig");
  assert.equal(await currentContext(world), "laptop");

  await ok(world.kubectl("config", "rename-context", "harbour", "mine"));
  await ok(world.kubectl("config", "set-context", "mine", "--namespace=shop"));
  await world.apply();
  await desktop.notified("Refreshed the context mine");
  assert.match(await ok(world.kubectl("--context=mine", "get", "nodes")), /Ready/);
  assert.equal(await namespaceOf(world, "mine"), "shop");

  await tray.click("mine");
  await tray.checks("mine");
  await tray.click("Namespace: shop", "List from the cluster");
  await tray.click("Namespace: shop", "kube-system");
  await tray.find("Namespace: kube-system");
  assert.equal(await namespaceOf(world, "mine"), "kube-system");

  await ok(world.terraform("destroy", "-auto-approve"));
  await tray.checks("mine (destroyed)");
  await tray.click("Remove mine (destroyed)");
  await eventually(async () => assert.deepEqual(await contextNames(world), ["laptop"]));
});

journey("Open terminal here pins a terminal, and moves no other", async (world) => {
  await world.write(world.kubeconfig, deadKubeconfig(["dev", "other", "staging"]));
  Object.assign(world.env, { TERMINAL: "xterm", SHELL: "/bin/sh" });
  const desktop = await startInTray(world);
  await desktop.tray.click("Open terminal here");
  await eventually(async () => (await desktop.windows()).length === 1);
  await desktop.tray.click("staging");
  await desktop.tray.checks("staging");

  await eventually(() => desktop.focused());
  const line = "kubectl config current-context >seen; kubectl config use-context other >>seen\n";
  await desktop.xdotool("type", line);
  await eventually(async () =>
    assert.match(await readFile(join(world.home, "seen"), "utf8"), /^dev\nSwitched/),
  );
  assert.equal(await currentContext(world), "staging");
});

journey("a second launch shows the first, and closing drops the web view", async (world) => {
  const first = await world.startApp("--tray");
  const desktop = await world.desktop();
  const children = async () => (await world.run("ps", ["-o", "comm=", "--ppid", String(first.pid)])).stdout;
  await desktop.tray.find("Quit");
  assert.equal(await children(), "");

  await ok((await world.startApp()).ended);
  await eventually(async () => assert.match(await children(), /WebKitWebProc/));
  world.start("xterm", ["-T", "Other", "-e", "cat"]);
  await eventually(async () => assert.equal(await desktop.focused(), "Other"));
  await ok((await world.startApp()).ended);
  await eventually(async () => assert.equal(await desktop.focused(), "Fitout"));
  assert.equal((await desktop.windows()).length, 2);

  await desktop.closeWindow();
  await eventually(async () => assert.equal(await children(), ""));
  await desktop.tray.click("Quit");
  await ok(first.ended);
});

journey("where the desktop has no tray, the window always opens, and closing it quits", async (world) => {
  const desktop = await world.desktop();
  await desktop.removeTray();
  const app = await world.startApp("--tray");
  await desktop.closeWindow();
  await ok(app.ended);
});
