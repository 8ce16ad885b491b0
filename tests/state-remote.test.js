import assert from "node:assert/strict";
import { chmod, readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { aws, azure, google, httpBackend } from "./support/backends.js";
import { eventually, journey, json, ok } from "./support/index.js";
import { Module, watch } from "./support/module.js";

const EKS = `
provider "aws" {
  region  = "eu-west-1"
  profile = "ops"
}

resource "aws_eks_cluster" "this" {
  name     = "shop"
  role_arn = "arn:aws:iam::123456789012:role/cluster"
  vpc_config { subnet_ids = ["subnet-1", "subnet-2"] }
}
`;
const PROFILE = "[ops]\naws_access_key_id = AKIAOPS\naws_secret_access_key = secret\n";

function s3(more = "") {
  return `backend "s3" {
    bucket         = "team"
    key            = "clusters/shop.tfstate"
    region         = "us-east-1"
    profile        = "ops"
    use_path_style = true
    use_lockfile   = true
    ${more}
  }`;
}

async function names(listing) {
  return (await json(listing)).map(({ name }) => name);
}

async function showsItsLock(world, module) {
  const finish = await module.holdLock("two");
  await eventually(async () =>
    assert.match((await world.fitout("clusters", module.folder)).stderr, /apply running/),
  );
  await finish();
}

async function followsWorkspacesAndLocks(world, module) {
  const watching = watch(world, module.folder);
  await module.apply();
  await watching.sees("added dock-default");
  await module.run("workspace", "new", "eu");
  await module.apply();
  await watching.sees("added dock-eu");
  await showsItsLock(world, module);
  await watching.sees("re-created dock-eu");
}

journey("an EKS cluster that the AWS provider makes is followed in the s3 backend", async (world) => {
  await aws(world);
  await world.write(".aws/credentials", PROFILE);
  const module = await Module.create(world, "eks", { settings: s3(), code: EKS });
  const watching = watch(world, module.folder);

  await module.apply();
  const { provider, location, auth, address, source } = await watching.sees("added shop");
  assert.deepEqual(
    [provider, location, auth, address, source],
    ["eks", "eu-west-1", "aws-iam", "aws_eks_cluster.this", "s3://team/clusters/shop.tfstate"],
  );
  await module.apply("-replace=aws_eks_cluster.this");
  await watching.sees("re-created shop");
  await module.destroy();
  await watching.sees("removed shop");
});

journey("s3 is read only when asked, only read, and with the identity that Terraform uses", async (world) => {
  const service = await aws(world);
  await world.write(".aws/credentials", PROFILE);
  const module = await Module.create(world, "teams/dock", { settings: s3() });
  await module.apply();
  await module.run("workspace", "new", "eu");
  await module.apply();
  await showsItsLock(world, module);
  const parent = dirname(module.folder);
  const both = ["dock-default", "dock-eu"];

  service.requests.length = 0;
  const unasked = await world.fitout("clusters", parent);
  assert.match(unasked.stderr, /The s3 state of .*dock was not read/);
  assert.deepEqual(service.requests, []);

  Object.assign(world.env, { AWS_ACCESS_KEY_ID: "AKIAOTHER", AWS_SECRET_ACCESS_KEY: "other" });
  assert.deepEqual(await names(world.fitout("clusters", "--json", "--remote", parent)), both);
  await ok(world.fitout("sources", "remote", module.folder));
  assert.deepEqual(await names(world.fitout("clusters", "--json", parent)), both);
  const address = "s3://team/clusters/shop.tfstate?region=us-east-1&profile=ops";
  assert.deepEqual(await names(world.fitout("clusters", "--json", address)), both);
  for (const { method, headers } of service.requests) {
    assert.match(`${method} ${headers.authorization}`, /^(GET|HEAD) .*Credential=AKIAOPS/);
  }

  await ok(world.fitout("connect", address, "--cluster", "dock-eu"));
  assert.match(await ok(world.kubectl("config", "view")), /server: https:\/\/two\.invalid/);
  const missing = await world.fitout("clusters", address.replace("shop", "typo"));
  assert.match(missing.stderr, /Cannot read s3:.*typo.*: there is no such bucket or state/);
});

journey(
  "s3 is polled without downloads, and its clusters stay, stale, offline or signed out",
  async (world) => {
    const service = await aws(world);
    await world.write(".aws/credentials", PROFILE);
    const role = 'assume_role = { role_arn = "arn:aws:iam::123456789012:role/state" }';
    const module = await Module.create(world, "dock", { settings: s3(role) });
    await module.apply();

    service.requests.length = 0;
    const watching = watch(world, module.folder);
    await watching.sees("added dock-default");
    const asked = (method) =>
      service.requests.filter(
        (request) => request.method === method && request.path.endsWith("shop.tfstate"),
      );
    await eventually(() => assert(asked("HEAD").length >= 3));
    assert.equal(asked("GET").length, 1);
    assert.match(asked("GET")[0].headers.authorization, /Credential=ASIA/, "the role's temporary key");

    service.offline = true;
    await watching.sees("changed dock-default (stale)");
    service.offline = false;
    await watching.sees("changed dock-default");
    await watching.process.stop();

    await world.write(".aws/credentials", "");
    const { code, stdout, stderr } = await world.fitout("clusters", module.folder);
    assert.equal(code, 1);
    assert.match(stdout, /dock-default .* stale/);
    assert.match(stderr, /AWS.*\nhint: Run `aws sso login`/);
    const kept = await readdir(world.env.FITOUT_HOME, { recursive: true, withFileTypes: true });
    for (const file of kept.filter((entry) => entry.isFile())) {
      assert.doesNotMatch(await readFile(join(file.parentPath, file.name), "utf8"), /planted-token|lineage/);
    }
  },
);

journey("the azurerm backend is read with a key, a signature or the Azure CLI", async (world) => {
  const service = await azure(world);
  world.env.ARM_ACCESS_KEY = service.key;
  const settings = `backend "azurerm" {
    storage_account_name = "team"
    container_name       = "states"
    key                  = "clusters/dock.tfstate"
  }`;
  const module = await Module.create(world, "dock", { settings });
  await followsWorkspacesAndLocks(world, module);

  const list = (env) => {
    const address = "https://team.blob.core.windows.net/states/clusters/dock.tfstate";
    return world.run("fitout", ["clusters", "--json", address], { env: { ARM_ACCESS_KEY: "", ...env } });
  };
  const both = ["dock-default", "dock-eu"];
  assert.deepEqual(await names(list({ ARM_SAS_TOKEN: service.readOnlySas })), both);
  const az = await world.write(
    "bin/az",
    `#!/bin/sh\n[ "$1 $2 $3" = "storage account keys" ] && echo ${service.key}\n`,
  );
  await chmod(az, 0o755);
  assert.deepEqual(await names(list({ PATH: `${dirname(az)}:${world.env.PATH}` })), both);

  assert.match((await list({ ARM_ACCESS_KEY: btoa("wrong") })).stderr, /the credentials were refused/);
  service.offline = true;
  const { stderr } = await list({ ARM_SAS_TOKEN: service.readOnlySas });
  assert.match(stderr, /"code":"unreachable"/);
  assert.doesNotMatch(stderr, /sig=/);
});

journey("the gcs backend is read with Terraform's token", async (world) => {
  const service = await google(world);
  world.env.GOOGLE_OAUTH_ACCESS_TOKEN = service.token;
  world.env.GOOGLE_STORAGE_CUSTOM_ENDPOINT = `${service.url}/storage/v1/`;
  const settings = 'backend "gcs" {\n bucket = "team"\n prefix = "clusters"\n}';
  const module = await Module.create(world, "dock", { settings });
  await followsWorkspacesAndLocks(world, module);

  assert.deepEqual(await names(world.fitout("clusters", "--json", "gs://team/clusters/eu.tfstate")), [
    "dock-eu",
  ]);
  const list = (token) =>
    world.run("fitout", ["clusters", module.folder], { env: { GOOGLE_OAUTH_ACCESS_TOKEN: token } });
  assert.match((await list("wrong")).stderr, /the credentials were refused/);
  assert.match(
    (await list("")).stderr,
    /no Google credentials\.\nhint: Run `gcloud auth application-default login`/,
  );
});

journey("a backend is found in the data folder that TF_DATA_DIR names", async (world) => {
  Object.assign(world.env, { TF_HTTP_USERNAME: "me", TF_HTTP_PASSWORD: "hunter2" });
  world.env.TF_DATA_DIR = ".terraform/prod";
  const settings = `backend "http" { address = "${await httpBackend(world)}" }`;
  const module = await Module.create(world, "dock", { settings });
  await module.apply();
  const listed = (TF_DATA_DIR) =>
    names(world.run("fitout", ["clusters", "--json", module.folder], { env: { TF_DATA_DIR } }));
  assert.deepEqual(await listed(".terraform/prod"), ["dock-default"]);
  assert.deepEqual(await listed(".terraform/dev"), []);
});

journey("any other backend is read through terraform state pull", async (world) => {
  Object.assign(world.env, { TF_HTTP_USERNAME: "me", TF_HTTP_PASSWORD: "hunter2" });
  const settings = `backend "http" { address = "${await httpBackend(world)}" }`;
  const module = await Module.create(world, "dock", { settings });
  assert.deepEqual(await names(world.fitout("clusters", "--json", module.folder)), []);
  await module.apply();
  assert.deepEqual(await names(world.fitout("clusters", "--json", module.folder)), ["dock-default"]);

  world.env.TF_HTTP_PASSWORD = "wrong";
  const { code, stdout, stderr } = await world.fitout("clusters", module.folder);
  assert.equal(code, 1);
  assert.match(stdout, /dock-default .* stale/);
  assert.match(stderr, /terraform says: .*requires auth/);
});
