import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { journey, json, ok } from "./support/index.js";
import { inWorkspace, PASSWORD, STACK, valuesOf, writeStack } from "./support/stacks.js";

const AWKWARD = [
  `it's "quoted" ‘twice’ \\n \\ \`touch ran\` $(touch ran) $HOME \${HOME} %{if} %%{a} $$\${b} %s $`,
  "two\nlines\r\n\tand \u0008 \u0085 \u2028 港 🚢\n",
  '{{ exec "touch" (list "ran") }} ref+exec://touch?args=ran',
  "yes",
  "1.10",
];
const SECRET = `s3'"\\ $(touch ran) \n\${X} 港`;
const ADDED = `      texts: ${JSON.stringify(AWKWARD)
  .replace("$${", () => "$$${")
  .replace(/[\u0085\u2028]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)}
      "odd ' $(key) \${key}": 1
      secret: <\${env:SECRET}>
manifests:`;

async function prepare(world) {
  await writeStack(world, { stack: STACK.replace("manifests:", () => ADDED) });
  await world.apply();
  Object.assign(world.env, { SECRET, TF_OUTPUT_LOGIN: PASSWORD });
}

async function exported(world, format, file) {
  await ok(inWorkspace(world, ["export", `--format=${format}`, `--output=${file}`]).ended);
  const text = await readFile(join(world.workspace, file), "utf8");
  assert.ok(!text.includes(PASSWORD) && !text.includes("s3'"), text);
}

async function installed(world) {
  const manifest = (namespace, name) => ok(world.lab.helm("get", "manifest", name, "-n", namespace));
  return {
    values: await valuesOf(world, "shop", "echo"),
    manifests: await Promise.all([
      manifest("shop", "shop"),
      manifest("shop", "echo"),
      manifest("marine", "buoys"),
    ]),
    marker: await ok(world.lab.kubectl("get", "buoy/marker", "-n=shop", "-o=jsonpath={.zone}")),
  };
}

journey("helmfile and both scripts install what Fitout does, and text stays text", async (world) => {
  await prepare(world);
  await ok(inWorkspace(world, ["apply", "--yes"]).ended);
  const expected = await installed(world);
  assert.deepEqual([expected.values.texts, expected.values.secret], [AWKWARD, `<${SECRET}>`]);

  const options = { cwd: world.workspace, env: { KUBECONFIG: process.env.FITOUT_LAB_KUBECONFIG } };
  for (const [format, file, program, ...args] of [
    ["helmfile", "helmfile.yaml", join(process.env.FITOUT_PEER_TOOLS, "bin/helmfile"), "sync"],
    ["shell", "stack.sh", "sh", "stack.sh"],
    ["powershell", "stack.ps1", join(process.env.FITOUT_EXPORT_TOOLS, "bin/pwsh"), "-NoProfile", "stack.ps1"],
  ]) {
    await ok(inWorkspace(world, ["teardown", "--yes"]).ended);
    await ok(world.lab.kubectl("delete", "buoy/marker", "-n=shop", "--ignore-not-found"));
    await exported(world, format, file);
    await ok(world.run(program, args, options));
    assert.deepEqual(await installed(world), expected, format);
  }
  assert.ok(!existsSync(join(world.workspace, "ran")));
});

journey("the Terraform export is valid, and Terraform reads its text as text", async (world) => {
  await prepare(world);
  const mirror = join(process.env.FITOUT_EXPORT_TOOLS, "plugins");
  await world.write(
    ".terraformrc",
    `provider_installation {\n  filesystem_mirror { path = "${mirror}" }\n}\n`,
  );
  await world.write("infra/charts.d/providers.tf", `provider "helm" {}\n`);
  await exported(world, "terraform", "charts.d/stack.tf");

  const env = {
    TF_VAR_SECRET: SECRET,
    TF_VAR_TF_OUTPUT_LOGIN: PASSWORD,
    KUBE_CONFIG_PATH: process.env.FITOUT_LAB_KUBECONFIG,
  };
  const terraform = (...args) =>
    world.run("terraform", args, { cwd: join(world.workspace, "charts.d"), env });
  await ok(terraform("init", "-no-color"));
  assert.deepEqual((await json(terraform("validate", "-json"))).diagnostics, []);
  await ok(terraform("fmt", "-check", "-diff"));
  await ok(terraform("apply", "-auto-approve", "-no-color", "-target=helm_release.echo"));
  const { texts, secret } = await valuesOf(world, "shop", "echo");
  assert.deepEqual([texts, secret], [AWKWARD, `<${SECRET}>`]);
});
