import assert from "node:assert/strict";
import { dirname } from "node:path";
import { aws } from "./support/backends.js";
import { eventually, journey, ok } from "./support/index.js";
import { Module } from "./support/module.js";

const BACKEND = `backend "s3" {
  bucket         = "team"
  key            = "dock.tfstate"
  use_path_style = true
  use_lockfile   = true
}`;

journey("remote state is switched on in the window, followed, and kept when offline", async (world) => {
  const service = await aws(world);
  Object.assign(world.env, {
    AWS_ACCESS_KEY_ID: "AKIA",
    AWS_SECRET_ACCESS_KEY: "key",
    AWS_REGION: "us-east-1",
  });
  const module = await Module.create(world, "teams/dock", { settings: BACKEND });
  await module.apply();
  service.requests.length = 0;

  let window = await world.launch();
  await window.paste({ label: "Folder path" }, dirname(module.folder));
  await window.click("Add");
  await window.find("s3://team/dock.tfstate");
  assert.deepEqual(service.requests, []);
  await window.click({ css: "[role=switch]", label: "dock" });
  await window.find({ text: "dock-default", within: { css: "main" } });
  await ok(world.fitout("connect", module.folder));

  const finish = await module.holdLock("two");
  await window.find("Terraform apply is running", { timeout: 60_000 });
  await finish();
  await (await world.desktop()).notified("Refreshed the context dock-default");
  assert.match(await ok(world.kubectl("config", "view")), /two\.invalid/);

  await window.kill();
  service.offline = true;
  window = await world.launch();
  await window.click("1 problem");
  await window.find("Stale");
  await window.find(/Its clusters are shown as they were/);
  service.offline = false;
  // A poll may find it back first, and take the button away.
  await eventually(async () => {
    if ((await window.texts("Stale")).length > 0) await window.click("Try again", { timeout: 1000 });
  });
  await window.gone("Stale");

  await window.click("Add folder");
  await window.paste({ label: "Folder path" }, "s3://team/dock.tfstate");
  await window.click("Add");
  await window.find({ css: "h1", text: "s3://team/dock.tfstate" });
  await window.find({ text: "dock-default", within: { css: "main" } });
});
