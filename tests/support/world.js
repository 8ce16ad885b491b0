import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Desktop } from "./desktop.js";
import { eventually } from "./eventually.js";
import { ok, Process } from "./process.js";
import { serveRepository } from "./repository.js";
import { Window } from "./window.js";

const EXAMPLE = fileURLToPath(new URL("../example", import.meta.url));
const BUILT_IN_NAMESPACES = "default,kube-system,kube-public,kube-node-lease";

/** One user's machine: a home folder with the example workspace in it, and what runs there. */
export class World {
  #cleanups = [];
  #windows = [];
  #desktop;

  static async create() {
    const world = new World(await mkdtemp(join(tmpdir(), "world-")));
    await cp(EXAMPLE, world.workspace, { recursive: true });
    return world;
  }

  constructor(root) {
    this.root = root;
    // A space and non-ASCII letters, so that every journey tests the handling of paths.
    this.home = join(root, "Zoë 港");
    this.workspace = join(this.home, "infra");
    this.chart = join(this.workspace, "charts", "hello");
    this.kubeconfig = join(this.home, ".kube", "config");
    this.env = { ...process.env, HOME: this.home, FITOUT_HOME: join(this.home, "fitout") };

    const admin = ["--kubeconfig", process.env.FITOUT_LAB_KUBECONFIG];
    /** kubectl and Helm as the lab's admin, whatever the user's kubeconfig holds. */
    this.lab = {
      kubectl: (...args) => this.kubectl(...admin, ...args),
      helm: (...args) => this.helm(...admin, ...args),
      /** Kills the API server, and starts it again once `work` has ended. */
      withoutApiServer: async (work) => {
        const outage = await this.write(join(dirname(admin[1]), "outage"), "");
        try {
          await work();
        } finally {
          await rm(outage);
          await eventually(() => ok(this.lab.kubectl("get", "--raw=/readyz")), { timeout: 120_000 });
        }
      },
    };
  }

  /** Starts a program in the background. It is stopped when the world ends. */
  start(program, args = [], { cwd = this.home, env, input } = {}) {
    const started = new Process(program, args, { cwd, env: { ...this.env, ...env }, input });
    this.defer(() => started.stop());
    return started;
  }

  /** Runs a program to its end. Resolves to `{ code, stdout, stderr }`, also when it fails. */
  run = (program, args, options) => this.start(program, args, options).ended;
  fitout = (...args) => this.run(join(process.env.FITOUT_BIN, "fitout"), args);
  kubectl = (...args) => this.run("kubectl", args);
  helm = (...args) => this.run("helm", args);
  terraform = (...args) => this.run("terraform", args, { cwd: this.workspace });

  /** Has Terraform apply the workspace with the given variables. */
  async apply(variables = {}) {
    const settings = Object.entries(variables).map(([name, value]) => `-var=${name}=${value}`);
    await ok(this.terraform("init", "-input=false", "-no-color"));
    await ok(this.terraform("apply", "-auto-approve", "-input=false", "-no-color", ...settings));
  }

  /** Writes a file, relative to the home folder, and returns its path. */
  async write(name, content) {
    const file = resolve(this.home, name);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
    return file;
  }

  /** Serves charts as a Helm repository. */
  repository(charts = [this.chart]) {
    return serveRepository(this, charts);
  }

  /** The world's screen and session bus, started on first use. */
  desktop(...xvfbOptions) {
    this.#desktop ??= Desktop.start(this, xvfbOptions);
    return this.#desktop;
  }

  /** Starts the app on the desktop and returns its window. */
  async launch({ binary = join(process.env.FITOUT_BIN, "fitout-desktop"), args = [], env } = {}) {
    await this.desktop();
    const window = await Window.open(this, { binary, args, env });
    this.#windows.push(window);
    return window;
  }

  /** Starts the app as a person would, with nothing to drive its window. Returns its process. */
  async startApp(...args) {
    await this.desktop();
    return this.start(join(process.env.FITOUT_BIN, "fitout-desktop"), args);
  }

  /** Registers work for the world's end. The latest runs first. */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** What the app has printed, and every notification. */
  async said() {
    return [this.#windows.map((window) => window.log), (await this.#desktop)?.notifications()];
  }

  /** Lines that help to explain a failure. Saves a picture of the window, if there is one. */
  async evidence(name) {
    const window = this.#windows.at(-1);
    if (!window) return [];
    const file = join(process.env.FITOUT_BIN, "..", "journeys", `${name.replace(/\W+/g, "-")}.png`);
    const picture = await window.screenshot(file).then(
      () => `Screenshot: ${file}`,
      (error) => `No screenshot: ${error.message}`,
    );
    return [picture, ...window.log.split("\n").filter(Boolean).slice(-20)];
  }

  async end() {
    while (this.#cleanups.length > 0) await this.#cleanups.pop()();
    try {
      await this.#emptyCluster();
    } finally {
      await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  /** Journeys share the cluster, and a list of releases spans all of its namespaces. */
  async #emptyCluster() {
    const remove = (kinds, selector) =>
      ok(this.lab.kubectl("delete", kinds, "--selector", selector, "--timeout=90s"));
    await remove("namespaces", `kubernetes.io/metadata.name notin (${BUILT_IN_NAMESPACES})`);
    await remove("all,configmaps,secrets", "app.kubernetes.io/managed-by=Helm");
    await remove("secrets", "owner=helm");
  }
}
