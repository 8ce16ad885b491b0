// From a state being written to its cluster being shown.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/index.js";
import { stateWith, workspaces } from "./fleet.js";
import { inWorld, median, row } from "./table.js";

const ROUNDS = 21;

/** `shownAt` is told a cluster's name before it exists, and later gives the time at which it appeared. */
async function latency(files, shownAt) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const name = `a-new-${round}-one`;
    const [state, result] = [stateWith(`c${round}`, name), await shownAt(name)];
    await sleep(300);
    const written = Date.now();
    writeFileSync(files[round], state);
    // Asking the page meanwhile would slow it down.
    await sleep(500);
    times.push((await eventually(async () => (await result()) ?? Promise.reject(new Error(name)))) - written);
  }
  return median(times);
}

async function inCli(world, count) {
  const files = await workspaces(world, count);
  const watch = world.start(join(process.env.FITOUT_BIN, "fitout"), ["watch", "--json", "fleet"]);
  await watch.waitFor(/"c0"/);
  return latency(files, (name) => {
    let at;
    const look = setInterval(() => {
      if (!watch.stdout.slice(-2000).includes(name)) return;
      at = Date.now();
      clearInterval(look);
    }, 1);
    return () => at;
  });
}

async function inWindow(world, count) {
  const files = await workspaces(world, count);
  const window = await world.launch({ args: [join(world.home, "fleet")] });
  await eventually(
    async () => (await window.text()).includes("c0") || Promise.reject(new Error("no clusters")),
  );
  await sleep(2000);
  return latency(files, async (name) => {
    await window.evaluate((name) => {
      globalThis.shownAt = null;
      const nav = document.querySelector("nav");
      const observer = new MutationObserver(() => {
        if (!nav.textContent.includes(name)) return;
        observer.disconnect();
        requestAnimationFrame(() => {
          globalThis.shownAt = Date.now();
        });
      });
      observer.observe(nav, { childList: true, characterData: true, subtree: true });
    }, name);
    return () => window.evaluate(() => globalThis.shownAt);
  });
}

for (const [count, limit] of [
  [200, 100],
  [2000, 1000],
]) {
  for (const [place, job] of Object.entries({ "`fitout watch`": inCli, "the window": inWindow })) {
    const ms = await inWorld(job, count);
    row(`State written → shown in ${place}, ${count} workspaces`, `${ms} ms`, "", `${limit} ms`, ms < limit);
  }
}
