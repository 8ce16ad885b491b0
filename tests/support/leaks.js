// Every journey is also a search for leaks of the secrets that it uses.

import assert from "node:assert/strict";
import { join } from "node:path";

/** The secrets that journeys put in state, values and logins. Give a new one the prefix `planted-`. */
const SECRET = /planted-|hunter2|open-?sesame|correct-horse-battery/;

export async function assertNoLeak(world) {
  assert.doesNotMatch(JSON.stringify(await world.said()), SECRET);
  const folders = [world.env.FITOUT_HOME, join(world.home, ".cache"), join(world.home, ".local")];
  // Undo keeps a removed context whole, and a run that was killed leaves its files until the next start.
  const kept = ["history", "runs", "helm-runs"].map((folder) => `--exclude-dir=${folder}`);
  const { stdout } = await world.run("grep", ["-rlsE", ...kept, SECRET.source, ...folders]);
  assert.equal(stdout, "", "These files hold a secret");
}
