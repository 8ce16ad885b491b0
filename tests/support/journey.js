import { test } from "node:test";
import { assertNoLeak } from "./leaks.js";
import { World } from "./world.js";

/**
 * A test that runs in the lab, in a world of its own. Takes the options of `test`.
 *
 * @example journey("connects", async (world) => { … });
 */
export function journey(name, ...rest) {
  const body = rest.pop();
  const skip = process.platform !== "linux" && "the lab needs Linux";

  test(name, { timeout: 300_000, ...rest[0], ...(skip && { skip }) }, async (t) => {
    if (!process.env.FITOUT_LAB_KUBECONFIG) {
      throw new Error("Journeys need the lab. Run them with `cargo xtask journeys`.");
    }
    const world = await World.create();
    t.after(() => world.end());
    try {
      await body(world, t);
      await assertNoLeak(world);
    } catch (error) {
      for (const line of await world.evidence(name)) t.diagnostic(line);
      throw error;
    }
  });
}
