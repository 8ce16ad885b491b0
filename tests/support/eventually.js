import { setTimeout as sleep } from "node:timers/promises";

/**
 * Calls `check` until it neither throws nor returns `false`, and returns its result. When time runs
 * out, the last failure is the test's.
 */
export async function eventually(check, { timeout = 30_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${timeout} ms: ${check}`);
      return result;
    } catch (error) {
      if (error instanceof Hopeless || Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}

/** A failure that waiting cannot mend. */
export class Hopeless extends Error {}
