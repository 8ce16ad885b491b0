import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";

const STAND_IN = `
variable "generation" { default = "one" }
variable "hold" { default = "" }

resource "terraform_data" "cluster" {
  input            = "https://\${var.generation}.invalid"
  triggers_replace = var.generation
  provisioner "local-exec" {
    command     = "while [ -e \\"$HOLD\\" ]; do sleep 0.1; done"
    environment = { HOLD = var.hold }
  }
}

output "kubeconfig" {
  sensitive = true
  value = yamlencode({
    clusters = [{ name = "dock-\${terraform.workspace}", cluster = { server = terraform_data.cluster.output } }]
    users    = [{ name = "me", user = { token = "planted-token" } }]
    contexts = [{ name = "dock", context = { cluster = "dock-\${terraform.workspace}", user = "me" } }]
  })
}
`;

/** A root module. By default it has a cluster `dock-WORKSPACE` at `https://GENERATION.invalid`. */
export class Module {
  #world;
  #program;

  /** `settings` goes in the `terraform` block. */
  static async create(world, name, { settings = "", code = STAND_IN, program = "terraform" } = {}) {
    await world.write(join(name, "main.tf"), `terraform {\n${settings}\n}\n${code}`);
    const module = new Module(world, join(world.home, name), program);
    await module.run("init");
    return module;
  }

  constructor(world, folder, program) {
    this.#world = world;
    this.#program = program;
    this.folder = folder;
  }

  run(...args) {
    return ok(this.#world.run(this.#program, args, { cwd: this.folder, env: { TF_CLI_ARGS: "-no-color" } }));
  }

  apply(...args) {
    return this.run("apply", "-auto-approve", ...args);
  }

  destroy() {
    return this.apply("-destroy");
  }

  /** Starts an apply that re-creates the cluster and keeps its lock. Returns a function that lets it end. */
  async holdLock(generation) {
    const hold = await this.#world.write("hold", "");
    const applied = this.apply(`-var=generation=${generation}`, `-var=hold=${hold}`);
    return () => Promise.all([rm(hold), applied]);
  }
}

/** Runs `fitout watch`. `sees` waits until exactly these further events have come, such as `"added dock"`. */
export function watch(world, ...args) {
  return follow(world.start("fitout", ["watch", "--json", ...args]));
}

export function follow(process) {
  const expected = [];
  const events = () =>
    process.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const brief = ({ event, recreated, cluster }) =>
    `${recreated ? "re-created" : event} ${cluster.name}${cluster.stale ? " (stale)" : ""}`;
  return {
    process,
    async sees(...more) {
      expected.push(...more);
      await eventually(
        () => assert.deepEqual(events().map(brief), expected, process.stdout + process.stderr),
        {
          timeout: 60_000,
        },
      );
      return events().at(-1).cluster;
    },
  };
}
