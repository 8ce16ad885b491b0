import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { journey } from "./support/index.js";
import { openHarbour } from "./support/scenes.js";
import { eksInStages, heldModule, inState, runFiles, runOutput } from "./support/terraform.js";

const SLOW = { timeout: 120_000 };

async function openTab(world, folder, label) {
  const window = await world.launch({ args: [folder] });
  await window.click({ text: label, within: { css: "nav" } });
  await window.click({ text: "Terraform", css: "[role=tab]" });
  return window;
}

async function startHeldApply(world, folder) {
  const window = await openTab(world, folder, /held/);
  await window.click("Plan");
  await window.click("Apply", SLOW);
  await window.find(/holding on$/, SLOW);
  await window.find("1 of 3 done");
  return window;
}

const isLocked = (folder) => existsSync(join(folder, ".terraform.tfstate.lock.info"));

journey("a configuration whose plan fails on an unknown count is applied in stages", async (world) => {
  const folder = await eksInStages(world);
  const window = await openTab(world, folder, /eks/);
  await window.find(
    /count of module.nodes.aws_launch_template.custom depends on aws_eks_cluster.this.endpoint/,
  );
  assert.ok(!existsSync(join(folder, ".terraform")), "Terraform ran unasked");

  await window.click("Plan");
  await window.type({ label: "name" }, "shop\n", SLOW);
  await window.find(/count or for_each at nodes\/main.tf:4/, SLOW);
  await window.find("aws_eks_cluster.this");
  assert.match(await runOutput(world), /Invalid count argument/);
  await window.click("Plan stage 1");
  await window.find("1 to create", SLOW);
  await window.click("Apply stage 1");
  await window.find("module.nodes.aws_launch_template.custom[0]", SLOW);
  assert.deepEqual(await inState(world, folder), ["aws_eks_cluster.this"]);
  await window.click("Apply stage 2");
  await window.find("Applied eks", SLOW);
  await window.find({ text: "shop", within: { css: "main" } });
  assert.equal((await inState(world, folder)).length, 2);
  assert.deepEqual(await runFiles(world), []);

  await window.click("Done");
  await window.find("No findings");
  await window.find("6.46.0");
  await window.find(/^https:.*eks\.amazonaws\.com/);

  await window.click("Plan");
  await window.type({ label: "name" }, "other\n", SLOW);
  await window.click("Plan stage 1", SLOW);
  await window.find("The cluster shop is replaced, since name cannot be changed in place", SLOW);
  await window.find({ text: "Apply stage 1", css: ":disabled" });
  await window.type({ label: "Type shop to confirm" }, "shop");
  await window.find({ text: "Apply stage 1", css: ":enabled" });
  await window.click("Discard");
  await window.find("No findings");
  assert.deepEqual(await runFiles(world), []);
});

journey("an apply outlives a killed app, and is picked up again", async (world) => {
  const { folder, release } = await heldModule(world);
  await (await startHeldApply(world, folder)).kill();
  assert.ok(isLocked(folder));

  const window = await world.launch();
  await window.click("Applying held");
  await window.find("1 of 3 done");
  await release();
  await window.find("Applied held");
  await window.find("3 of 3 done");
  await (await world.desktop()).notified("Applied held");
  assert.equal((await inState(world, folder)).length, 3);
  assert.ok(!isLocked(folder));
  assert.deepEqual(await runFiles(world), []);
});

journey("Cancel leaves whole state and no lock, and the rest can be applied", async (world) => {
  const { folder, release } = await heldModule(world);
  const window = await startHeldApply(world, folder);
  await window.click("Cancel apply");
  await window.find("Cancelled the run in held");
  assert.deepEqual(await inState(world, folder), ["terraform_data.first", "terraform_data.held"]);
  assert.ok(!isLocked(folder));

  await release();
  await window.click("Plan again");
  await window.find("it is tainted");
  await window.click("Apply");
  await window.find("2 of 2 done");
});

journey("a cluster's tab follows its files, and masks sensitive outputs", async (world) => {
  const window = await openHarbour(world);
  await window.click({ text: "Terraform", css: "[role=tab]" });
  await window.find("No findings");
  await world.write("infra/helm.tf", 'provider "helm" {\n  install_tiller = true\n}\n');
  await window.find("helm.tf:2");
  await world.write("infra/helm.tf", "");
  await window.find("No findings");

  assert.doesNotMatch(await window.evaluate(() => document.body.innerHTML), /current-context/);
  await window.click({ label: "Reveal kubeconfig" });
  await window.find(/current-context/);
});
