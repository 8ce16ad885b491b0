import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { eventually, journey, ok } from "./support/index.js";
import { Module } from "./support/module.js";
import { openHarbour } from "./support/scenes.js";
import { eksInStages, heldModule, inState, runFiles, runOutput } from "./support/terraform.js";

const SLOW = { timeout: 120_000, interval: 500 };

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
  // Read directly, since each run of Terraform here has the large provider to load.
  const kinds = async () =>
    JSON.parse(await readFile(join(folder, "terraform.tfstate"), "utf8")).resources.map(({ type }) => type);
  const window = await openTab(world, folder, /eks/);
  await window.find(
    /count of module.nodes.aws_launch_template.custom depends on aws_eks_cluster.this.endpoint/,
  );
  assert.ok(!existsSync(join(folder, ".terraform")), "Terraform ran unasked");

  await window.click("Plan");
  await window.find(/count or for_each at nodes\/main.tf:4/, SLOW);
  await window.find("aws_eks_cluster.this");
  assert.match(await runOutput(world), /Invalid count argument/);
  await window.click("Plan stage 1");
  await window.find("1 to create", SLOW);
  await window.click("Apply stage 1");
  await window.find("module.nodes.aws_launch_template.custom[0]", SLOW);
  assert.deepEqual(await kinds(), ["aws_eks_cluster"]);
  await window.click("Apply stage 2");
  await window.find("Applied eks", SLOW);
  await window.find({ text: "shop", within: { css: "main" } });
  assert.deepEqual(await kinds(), ["aws_eks_cluster", "aws_launch_template"]);
  assert.deepEqual(await runFiles(world), []);

  await window.click("Done");
  await window.find("Local build");
  await window.gone(/a first plan fails/);
  await window.find(/^https:.*eks\.amazonaws\.com/);
});

journey("a cluster known only from an output is replaced only once it is named", async (world) => {
  const module = await Module.create(world, "dock");
  await module.apply("-var=generation=old");
  await world.write("dock/more.tf", 'variable "team" {}');
  const window = await openTab(world, module.folder, "dock-default");
  await window.click("Plan");
  await window.type({ label: "team" }, "shop\n", SLOW);
  await window.find(/The cluster dock-default is replaced, since triggers_replace cannot be changed/, SLOW);
  await window.find({ text: "Apply", css: ":disabled" });
  await window.type({ label: "Type dock-default to confirm" }, "dock-default");
  await window.find({ text: "Apply", css: ":enabled" });
  await window.click("Discard");
  await window.find("No findings");
  assert.deepEqual(await runFiles(world), []);
});

journey("a plan that a killed app left is removed, and cannot be applied", async (world) => {
  const first = await openTab(world, world.workspace, /infra/);
  await first.click("Plan");
  await first.find("1 to create", SLOW);
  await first.kill();

  const window = await openTab(world, world.workspace, /infra/);
  await window.find("Nothing was changed");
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

journey(
  "variable files stay with their workspace, and a provider shows its locked version",
  async (world) => {
    const module = await Module.create(world, "dock");
    await module.run("workspace", "new", "eu");
    await module.apply();
    await module.run("workspace", "select", "default");
    await world.write("dock/env/default.tfvars", 'generation = "home"');
    await world.write("dock/env/eu.tfvars", 'generation = "abroad"');
    const window = await openTab(world, module.folder, /dock$/);
    const ticked = (...files) =>
      eventually(async () =>
        assert.deepEqual(await window.texts({ css: ":has(> :checked) + label" }), files),
      );
    const choose = async (name) => {
      const pick = (select, value) => {
        select.value = value;
        select.dispatchEvent(new Event("change", { bubbles: true }));
      };
      await window.evaluate(pick, await window.find({ label: "Workspace", css: "select" }), name);
      await window.find(new RegExp(`^${name} · also`));
    };
    await window.click("env/default.tfvars");
    await ticked("env/default.tfvars");

    await module.run("workspace", "select", "eu");
    await world.write(
      "dock/helm.tf",
      'terraform {\nrequired_providers {\nhelm = { version = "~> 3.0" }\n}\n}',
    );
    await world.write(
      "dock/.terraform.lock.hcl",
      'provider "registry.terraform.io/hashicorp/helm" {\nversion = "3.1.2"\n}',
    );
    await window.find(/^hashicorp\/helm 3\.1\.2 ~> 3\.0$/);
    await window.find("default · also eu");
    await Promise.all(["helm.tf", ".terraform.lock.hcl"].map((name) => rm(join(module.folder, name))));

    await choose("eu");
    await ticked();
    await window.click("env/eu.tfvars");
    await choose("default");
    await ticked("env/default.tfvars");
    await choose("eu");
    await window.click("Plan");
    await window.find(/^Workspace eu · env\/eu.tfvars/);
    await window.find(/→ "https:\/\/abroad.invalid"/, SLOW);
  },
);

journey("one window leads from a folder with no state to running charts", async (world) => {
  await world.write(
    "infra/charts.tf",
    `resource "terraform_data" "charts" {
  provisioner "local-exec" { command = "export KUBECONFIG=kubeconfig" }
  provisioner "local-exec" { command = "helm install web ./charts/hello -n shop --set replicas=2" }
}`,
  );
  const window = await openTab(world, world.workspace, /infra/);
  await window.click("Turn into a stack…");
  await window.find("shop/web");
  await window.click("Write fitout.yaml");
  await eventually(() => existsSync(join(world.workspace, "fitout.yaml")));
  await world.write("infra/charts.tf", "");
  await window.find("No findings");

  await window.click("Plan");
  await window.click("Apply", SLOW);
  await window.find("Applied infra", SLOW);
  await window.click("Review and apply");
  await window.click("Apply", SLOW);
  const ready = ["-n", "shop", "get", "deployments", "-o=jsonpath={..readyReplicas}"];
  await eventually(async () => assert.equal(await ok(world.lab.kubectl(...ready)), "2"), SLOW);
});

journey("a closed window keeps a plan for review, and quitting removes it", async (world) => {
  const window = await openTab(world, world.workspace, /infra/);
  await window.click("Plan");
  await window.find("1 to create", SLOW);
  const desktop = await world.desktop();
  await desktop.closeWindow();
  await eventually(async () => assert.deepEqual(await desktop.windows(), []));
  assert.ok((await runFiles(world)).some((file) => file.endsWith("/plan")));

  await desktop.tray.click("Quit");
  await eventually(async () => assert.deepEqual(await runFiles(world), []));
  assert.ok(!existsSync(join(world.workspace, "terraform.tfstate")));
});
