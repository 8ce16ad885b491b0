import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { aws, tool } from "./support/backends.js";
import { eventually, journey, json, ok } from "./support/index.js";
import { Module } from "./support/module.js";
import { heldModule, inState, runFiles, runOutput, slowBackend, writeModule } from "./support/terraform.js";

const CHAIN = `
resource "terraform_data" "a" {}
resource "terraform_data" "b" { for_each = toset([terraform_data.a.id]) }
resource "terraform_data" "c" { count = one(values(terraform_data.b)).id != "" ? 2 : 0 }
`;

const startApply = (world, folder) => world.start("fitout", ["terraform", "apply", folder, "--yes"]);
const says = (process, pattern) =>
  eventually(() => assert.match(process.stderr, pattern), { timeout: 60_000 });

journey("a plan changes nothing, and an apply takes as many stages as it needs", async (world) => {
  const folder = await writeModule(world, "chain", CHAIN);
  const plan = await ok(world.fitout("terraform", "plan", folder));
  assert.match(plan, /create +terraform_data.a\n\n1 to create, in workspace default. This is stage 1/);
  const unasked = await world.fitout("terraform", "apply", folder);
  assert.deepEqual([unasked.code, /Add --yes/.test(unasked.stderr)], [1, true]);
  assert.ok(!existsSync(join(folder, "terraform.tfstate")));
  assert.deepEqual(await runFiles(world), []);

  const { stdout, stderr } = await world.fitout("terraform", "apply", folder, "--yes");
  assert.equal(stdout, "Applied chain.\n", stderr);
  assert.match(stderr, /stage 1;.*stage 2;.*2 to create.*last stage/s);
  assert.equal((await inState(world, folder)).length, 4);
  assert.equal(await ok(world.fitout("terraform", "plan", folder)), "No changes in chain.\n");
  await ok(world.fitout("check", folder));

  await world.write("chain/more.tf", 'resource "terraform_data" "d" { count = length(timestamp()) }');
  assert.match(
    (await world.fitout("terraform", "plan", folder)).stderr,
    /more.tf:1.*No first stage gets past/,
  );
  await world.write("chain/more.tf", 'resource "terraform_data" "d" { count = -1 }');
  assert.match(
    (await world.fitout("terraform", "plan", folder)).stderr,
    /Invalid count argument.*greater than or equal to zero/s,
  );
});

journey("OpenTofu runs where it is the only one, with the workspace and files asked for", async (world) => {
  const code = `variable "ips" {}\nresource "terraform_data" "a" { input = { ips = var.ips } }`;
  const folder = await writeModule(world, "tofu", code);
  world.env.PATH = `${dirname(tool("tofu"))}:${world.env.PATH}`;
  await world.write("tofu/.terraform.lock.hcl", "# registry.opentofu.org\n");
  await ok(world.run("tofu", ["workspace", "new", "eu"], { cwd: folder }));
  await ok(world.run("tofu", ["workspace", "select", "default"], { cwd: folder }));
  const run = (...args) =>
    world.fitout("terraform", ...args, folder, "--workspace=eu", "--var-file", "eu.tfvars");

  await world.write("eu.tfvars", 'ips = ["10.0.0.1", "10.0.0.2"]');
  assert.match((await run("apply", "--yes")).stderr, /OpenTofu.*1 to create, in workspace eu/s);
  assert.ok(existsSync(join(folder, "terraform.tfstate.d/eu/terraform.tfstate")));
  const mistyped = await world.fitout("terraform", "plan", folder, "--workspace=ue");
  assert.match(mistyped.stderr, /There is no workspace “ue” here/);
  await world.write("eu.tfvars", 'ips = ["10.0.0.2"]');
  assert.match(await ok(run("plan")), /^! terraform_data.a loses from input.ips: 10.0.0.1\n/);
});

journey("a mistyped workspace is not created in a remote backend", async (world) => {
  const service = await aws(world);
  Object.assign(world.env, {
    AWS_ACCESS_KEY_ID: "AKIA",
    AWS_SECRET_ACCESS_KEY: "key",
    AWS_REGION: "us-east-1",
  });
  const settings = 'backend "s3" {\nbucket = "team"\nkey = "dock"\nuse_path_style = true\n}';
  const { folder } = await Module.create(world, "dock", { settings });

  const { code, stderr } = await world.fitout("terraform", "apply", folder, "--yes", "--workspace=prdo");
  assert.deepEqual([code, /There is no workspace “prdo” here/.test(stderr)], [1, true], stderr);
  assert.doesNotMatch(await (await fetch(`${service.url}/team`)).text(), /prdo/);
});

journey(
  "a typed secret is in no argument and no output, and its plan is private and removed",
  async (world) => {
    const { folder, release } = await heldModule(world);
    await world.write(
      "held/secret.tf",
      `variable "db" { sensitive = true }\nresource "terraform_data" "db" { input = var.db }`,
    );
    const unasked = await world.fitout("terraform", "apply", folder, "--yes");
    assert.match(unasked.stderr, /These variables have no value: db\.\nhint: Give them with --var-file/);

    // The secret is typed once the prompt has switched the echo off.
    const isAsking = `grep -qs var.db seen && stty -aF "$(cat device)" | grep -qw -- -echo`;
    const type = `until ${isAsking}; do sleep 0.1; done; echo planted-$((6 * 7))`;
    const terminal = world.start("sh", [
      "-c",
      `(${type}) | script -fqec 'tty > device; fitout terraform apply held --yes' seen`,
    ]);
    await terminal.waitFor(/holding on/, { timeout: 60_000 });
    assert.doesNotMatch(await ok(world.run("sh", ["-c", "cat /proc/[0-9]*/cmdline; true"])), /planted-42/);
    const files = await runFiles(world);
    assert.equal(files.length, 3);
    for (const file of [...files, dirname(files[0])]) assert.equal((await stat(file)).mode & 0o077, 0, file);
    for (const file of files) assert.doesNotMatch(await readFile(file, "latin1"), /planted-42/);

    await release();
    assert.doesNotMatch(await ok(terminal.ended), /planted-42/);
    assert.match(await readFile(join(folder, "terraform.tfstate"), "utf8"), /planted-42/);
    assert.deepEqual(await runFiles(world), []);
  },
);

journey(
  "however often a run is cancelled, Terraform is interrupted once and saves its state",
  async (world) => {
    const backend = await slowBackend(world);
    const { folder } = await heldModule(world, backend.settings);
    const first = startApply(world, folder);
    await says(first, /holding on\n/);
    assert.match((await world.fitout("terraform", "plan", folder)).stderr, /already running Terraform in/);

    let open;
    backend.gate = new Promise((resolve) => {
      open = resolve;
    });
    const uploads = backend.uploads;
    process.kill(-first.pid, "SIGINT");
    await eventually(() => backend.uploads > uploads);
    process.kill(-first.pid, "SIGINT");
    await says(first, /Stopping\..*Stopping\./s);
    await first.stop();

    const second = startApply(world, folder);
    await says(second, /Picking up.*Interrupt received/s);
    process.kill(-second.pid, "SIGTERM");
    await says(second, /Stopping\./);
    assert.doesNotMatch(await runOutput(world), /Two interrupts/);
    assert.ok(backend.locked);

    open();
    const { code, stderr } = await second.ended;
    assert.equal(code, 1);
    assert.match(stderr, /Cancelled. What was applied so far stays/);
    assert.doesNotMatch(stderr, /Two interrupts/);
    assert.ok(!backend.locked);
    assert.deepEqual(await inState(world, folder), ["terraform_data.first", "terraform_data.held"]);
    assert.deepEqual(await runFiles(world), []);
  },
);

journey("a prompt on the terminal fails, and does not freeze Terraform with its lock held", async (world) => {
  const code =
    'resource "terraform_data" "a" {\nprovisioner "local-exec" { command = "read x </dev/tty" }\n}';
  const folder = await writeModule(world, "asks", code);
  const terminal = world.start("script", ["-fqec", "fitout terraform apply asks --yes", "/dev/null"]);
  await terminal.waitFor(/local-exec provisioner error/, { timeout: 60_000 });
  assert.equal((await terminal.ended).code, 1);
  assert.ok(!existsSync(join(folder, ".terraform.tfstate.lock.info")));
});

journey("a production context's state is changed only once it is named", async (world) => {
  await world.apply();
  await ok(world.fitout("connect", world.workspace));
  await ok(world.fitout("contexts", "production", "harbour"));
  await world.write("infra/more.tf", 'resource "terraform_data" "more" {}');
  const apply = (...args) => world.fitout("terraform", "apply", "infra", "--yes", ...args);

  for (const args of [[], ["--confirm=other"]]) {
    assert.match(
      (await apply(...args)).stderr,
      /marked production. The plan was not applied.\nhint: .*--confirm harbour/,
    );
  }
  assert.deepEqual(await inState(world, world.workspace), ["terraform_data.cluster"]);
  await ok(apply("--confirm=harbour"));
  assert.equal((await inState(world, world.workspace)).length, 2);
});

journey(
  "the review names the releases that go with a cluster, which must be named to be destroyed",
  async (world) => {
    // State says that the lab is an EKS cluster, and the configuration no longer has it.
    await aws(world);
    const lab = await json(world.lab.kubectl("config", "view", "--raw", "--flatten", "-o=json"));
    const { server, "certificate-authority-data": data } = lab.clusters[0].cluster;
    const attributes = { id: "shop", name: "shop", endpoint: server, certificate_authority: [{ data }] };
    const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
    const cluster = {
      mode: "managed",
      type: "aws_eks_cluster",
      name: "this",
      provider,
      instances: [{ schema_version: 1, attributes }],
    };
    const folder = await writeModule(
      world,
      "gone",
      `provider "aws" {\nregion = "eu-west-1"\naccess_key = "AKIAOPS"\nsecret_key = "secret"\n}`,
    );
    await world.write(
      "gone/terraform.tfstate",
      JSON.stringify({ version: 4, serial: 1, lineage: "lab", resources: [cluster] }),
    );
    Object.assign(world.env, {
      TF_CLI_ARGS_plan: "-refresh=false",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_REGION: "eu-west-1",
    });
    await ok(world.fitout("connect", folder));
    await ok(world.kubectl("config", "set-context", "shop", "--user=admin"));
    for (const [key, value] of Object.entries(lab.users[0].user)) {
      await ok(world.kubectl("config", "set", `users.admin.${key}`, value));
    }
    await ok(world.lab.helm("install", "web", world.chart, "-n", "shop", "--create-namespace"));

    const { code, stderr } = await world.fitout("terraform", "apply", folder, "--yes");
    assert.equal(code, 1);
    assert.match(
      stderr,
      /! The cluster shop is destroyed, since it is no longer in the configuration.\n +These releases go with it: shop\/web\n\n/,
    );
    assert.match(stderr, /The plan was not applied.\nhint: Add --yes --confirm shop/);
  },
);
