// Root modules for the journeys that have Fitout run Terraform.
import { readdir, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { aws, listen } from "./backends.js";
import { ok } from "./process.js";

/** Writes a root module that nobody has initialised, and returns its folder. */
export async function writeModule(world, name, code) {
  return dirname(await world.write(join(name, "main.tf"), code));
}

export async function inState(world, folder) {
  const listed = await ok(world.run("terraform", ["state", "list"], { cwd: folder }));
  return listed.split("\n").filter(Boolean);
}

/** The files that runs have on the disk now, apart from their empty locks. */
export async function runFiles(world) {
  const home = join(world.env.FITOUT_HOME, "runs");
  const names = await readdir(home, { recursive: true });
  return names
    .filter((name) => name.includes("/") && !name.endsWith("/lock"))
    .map((name) => join(home, name));
}

export async function runOutput(world) {
  const output = (await runFiles(world)).find((file) => file.endsWith("/output"));
  return readFile(output, "utf8");
}

const NODES = `variable "user_data" { type = string }

resource "aws_launch_template" "custom" {
  count     = var.user_data != "" ? 1 : 0
  name      = "nodes"
  user_data = var.user_data
}
`;

/** An EKS cluster on moto whose endpoint goes into its nodes' user data, so that a plain plan fails. */
export async function eksInStages(world) {
  await aws(world);
  // Terraform would hash the installed provider, over a gigabyte, in each command.
  const mirror = join(process.env.FITOUT_BACKEND_TOOLS, "plugins");
  const binary = (await readdir(mirror, { recursive: true })).find((file) => file.includes("provider-aws"));
  const override = `"hashicorp/aws" = ${JSON.stringify(join(mirror, dirname(binary)))}`;
  await world.write(".terraformrc", `provider_installation {\ndev_overrides {\n${override}\n}\n}\n`);
  Object.assign(world.env, {
    AWS_ACCESS_KEY_ID: "AKIAOPS",
    AWS_SECRET_ACCESS_KEY: "secret",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  await writeModule(world, "eks/nodes", NODES);
  return writeModule(
    world,
    "eks",
    `provider "aws" { region = "eu-west-1" }

resource "aws_eks_cluster" "this" {
  name     = "shop"
  role_arn = "arn:aws:iam::123456789012:role/cluster"
  vpc_config { subnet_ids = ["subnet-1", "subnet-2"] }
}

module "nodes" {
  source    = "./nodes"
  user_data = base64encode("join --server \${aws_eks_cluster.this.endpoint}")
}

output "endpoint" { value = aws_eks_cluster.this.endpoint }
`,
  );
}

/** Three resources in a row. The second lasts until `release` is called. */
export async function heldModule(world, settings = "") {
  const hold = await world.write("hold", "");
  const folder = await writeModule(
    world,
    "held",
    `terraform {\n${settings}\n}
resource "terraform_data" "first" {}

resource "terraform_data" "held" {
  input = terraform_data.first.id
  provisioner "local-exec" {
    command     = "echo holding on; while [ -e \\"$HOLD\\" ]; do sleep 0.1; done"
    environment = { HOLD = ${JSON.stringify(hold)} }
  }
}

resource "terraform_data" "last" { input = terraform_data.held.id }
`,
  );
  return { folder, release: () => rm(hold) };
}

/** An `http` backend with locks. Uploads wait while `gate` is a promise that has not resolved. */
export async function slowBackend(world) {
  const backend = { locked: false, uploads: 0, gate: undefined, state: undefined };
  const server = createServer(async (incoming, outgoing) => {
    const body = Buffer.concat(await incoming.toArray());
    if (incoming.method === "GET") return outgoing.writeHead(backend.state ? 200 : 404).end(backend.state);
    if (incoming.method === "POST") {
      backend.uploads += 1;
      await backend.gate;
      backend.state = body;
    } else {
      backend.locked = incoming.method === "LOCK";
    }
    outgoing.end();
  });
  const url = JSON.stringify(`http://127.0.0.1:${await listen(world, server)}/state`);
  backend.settings = `backend "http" {\naddress = ${url}\nlock_address = ${url}\nunlock_address = ${url}\n}`;
  return backend;
}
