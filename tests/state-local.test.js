import assert from "node:assert/strict";
import { readFile, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { tool } from "./support/backends.js";
import { eventually, journey, json, ok } from "./support/index.js";
import { follow, Module, watch } from "./support/module.js";

for (const name of ["terraform", "tofu"]) {
  journey(
    `${name} creates, replaces and destroys clusters in workspaces, under a watched parent`,
    async (world) => {
      const watching = watch(world, world.home);
      const module = await Module.create(world, "teams/new one", {
        program: name === "tofu" ? tool(name) : name,
      });

      await module.apply();
      await watching.sees("added dock-default");
      await module.run("workspace", "new", "eu");
      await module.apply();
      assert.equal((await watching.sees("added dock-eu")).workspace, "eu");

      const finish = await module.holdLock("two");
      await eventually(async () => {
        const { stdout, stderr } = await world.fitout("clusters", module.folder);
        assert.match(stderr, /apply running: \S+@\S+, since 20/);
        assert.match(stdout, /dock-default/);
      });
      await finish();
      assert.equal((await watching.sees("re-created dock-eu")).server, "https://two.invalid");

      await module.destroy();
      await watching.sees("removed dock-eu");
      assert.equal(watching.process.stderr, "");
    },
  );
}

journey("state in Terragrunt's cache is found", async (world) => {
  const { folder } = await Module.create(world, "modules/dock");
  const unit = dirname(await world.write("live/prod/terragrunt.hcl", `terraform { source = "${folder}" }\n`));
  const watching = watch(world, join(world.home, "live"));

  const args = ["apply", "-auto-approve", "--non-interactive"];
  await ok(world.run(tool("terragrunt"), args, { cwd: unit, env: { TG_TF_PATH: "terraform" } }));
  assert.match((await watching.sees("added dock-default")).source, /\.terragrunt-cache/);
});

journey("with no watches left, changes still arrive", async (world) => {
  const module = await Module.create(world, "dock");
  const script = 'echo 0 > /proc/sys/user/max_inotify_watches && exec fitout watch --json "$0"';
  await module.apply();
  const watching = follow(world.start("unshare", ["--map-root-user", "sh", "-c", script, world.home]));
  await watching.sees("added dock-default");
  await module.apply("-var=generation=two");
  await watching.sees("re-created dock-default");
});

journey("what Terraform prints reads the same as its state, however it is saved", async (world) => {
  const module = await Module.create(world, "dock");
  await module.apply();
  await module.run("plan", "-out=plan");
  const printed = [
    ["state", "pull"],
    ["output", "-json"],
    ["show", "-json"],
    ["show", "-json", "plan"],
    ["output", "kubeconfig"],
  ];
  const savings = [
    (text) => text,
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  ];
  for (const command of printed) {
    const text = await module.run(...command);
    for (const save of savings) {
      const found = await json(world.fitout("clusters", "--json", await world.write("saved", save(text))));
      const seen = found.map(({ name, server, auth }) => [name, server, auth]);
      assert.deepEqual(seen, [["dock-default", "https://one.invalid", "token"]], command.join(" "));
    }
  }
});

journey("a broken or oversized state names its file and cause, and hides no other cluster", async (world) => {
  const module = await Module.create(world, "dock");
  await module.apply();
  const whole = await readFile(join(module.folder, "terraform.tfstate"), "utf8");
  await writeFile(join(module.folder, "cut.tfstate"), whole.slice(0, 200));
  await truncate(await world.write("dock/huge.tfstate", ""), 513 * 2 ** 20);

  const { code, stdout, stderr } = await world.fitout("clusters", module.folder);
  assert.equal(code, 1);
  assert.match(stdout, /dock-default/);
  assert.match(stderr, /cut\.tfstate: it ends early, at line \d+\.\nhint: /);
  assert.match(stderr, /huge\.tfstate: it is larger than the limit of 512 MB/);
});

journey("state that OpenTofu encrypts is read through tofu, and followed", async (world) => {
  const settings = `encryption {
    key_provider "pbkdf2" "key" { passphrase = "a long enough passphrase" }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.method }
  }`;
  const module = await Module.create(world, "dock", { settings, program: tool("tofu") });
  await module.apply();
  assert.match((await world.fitout("clusters", module.folder)).stderr, /needs tofu, which is not on PATH/);

  world.env.PATH += `:${dirname(tool("tofu"))}`;
  const watching = watch(world, module.folder);
  await watching.sees("added dock-default");
  await module.apply("-var=generation=two");
  await watching.sees("re-created dock-default");
  assert.match(await ok(world.fitout("kubeconfig", module.folder)), /server: https:\/\/two\.invalid/);
});

journey("a context never slides over to another cluster that a file comes to hold", async (world) => {
  const module = await Module.create(world, "dock");
  for (const generation of ["one", "two"]) {
    await module.apply(`-var=generation=${generation}`);
    await ok(world.fitout("connect", await world.write("outputs.json", await module.run("output", "-json"))));
  }
  const contexts = await json(world.fitout("contexts", "--json"));
  assert.deepEqual(
    contexts.map(({ name, server, gone }) => [name, server, gone]),
    [
      ["dock-default", "https://one.invalid", false],
      ["dock-default-2", "https://two.invalid", false],
    ],
  );
});

journey("clusters of one name are told apart by workspace, folder or address", async (world) => {
  const cluster = (name) => ({
    mode: "managed",
    type: "aws_eks_cluster",
    name,
    instances: [{ attributes: { name: "dock", endpoint: `https://${name}.invalid` } }],
  });
  const write = (folder, ...names) =>
    world.write(
      `teams/${folder}/terraform.tfstate`,
      JSON.stringify({ version: 4, resources: names.map(cluster) }),
    );
  await write("shop", "a");
  await write("shop/terraform.tfstate.d/eu", "b");
  await write("blog", "blue", "green");

  const found = await json(world.fitout("clusters", "teams", "--json"));
  assert.deepEqual(found.map(({ distinction }) => distinction).sort(), [
    "aws_eks_cluster.blue",
    "aws_eks_cluster.green",
    "eu",
    "shop",
  ]);
});
