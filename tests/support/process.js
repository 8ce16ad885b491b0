import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { eventually, Hopeless } from "./eventually.js";

/** A running program. `stdout` and `stderr` hold what it has written so far. */
export class Process {
  stdout = "";
  stderr = "";
  /** The exit code or the signal's name, once it has ended. */
  code;
  /** Resolves to `{ code, stdout, stderr }`. */
  ended;
  #child;

  constructor(program, args, { cwd, env, input } = {}) {
    this.line = [program, ...args].join(" ");
    // A process group of its own, so that `stop` reaches its children too.
    this.#child = spawn(program, args, { cwd, env, detached: true });
    for (const stream of ["stdout", "stderr"]) {
      this.#child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
      });
    }
    // A program may end without reading its input.
    this.#child.stdin.on("error", () => {}).end(input);
    this.#child.on("error", (error) => {
      this.stderr += error.message;
    });
    this.ended = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        this.code = code ?? signal;
        resolve({ code: this.code, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  get pid() {
    return this.#child.pid;
  }

  /** Waits for `pattern` on standard output and returns the match. */
  waitFor(pattern, options) {
    return eventually(() => {
      const match = this.stdout.match(pattern);
      if (match) return match;
      const Failure = this.code === undefined ? Error : Hopeless;
      throw new Failure(`\`${this.line}\` has not printed ${pattern}:\n${this.stdout}${this.stderr}`);
    }, options);
  }

  /** Signals the program and its children, as a terminal would, and waits for the end. */
  async stop(signal = "SIGKILL") {
    try {
      if (this.code === undefined && this.#child.pid) process.kill(-this.#child.pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    // A descendant that left the group could hold the pipes open for ever.
    if (signal === "SIGKILL") for (const pipe of this.#child.stdio) pipe.destroy();
    return this.ended;
  }
}

/** The standard output of a command that must succeed. */
export async function ok(running) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, `The command failed (${code}):\n${stdout}${stderr}`);
  return stdout;
}

/** The parsed output of a command that must succeed. */
export async function json(running) {
  return JSON.parse(await ok(running));
}
