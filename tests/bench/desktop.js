// The benchmarks that need a screen. `cargo xtask bench desktop` runs this in the lab, on a release build.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, ok } from "../support/index.js";
import { kubeconfigOf } from "../support/scenes.js";
import { inWorld, row } from "./table.js";

const ROUNDS = 21;
const SETTLE_MS = 8000;
const IDLE_SECONDS = 30;
const TICKS_A_SECOND = 100;

function stateWith(...names) {
  const cluster = (name) => ({
    mode: "managed",
    type: "aws_eks_cluster",
    name,
    instances: [
      {
        attributes: { name, endpoint: `https://${name}.invalid`, certificate_authority: [{ data: "Y2E=" }] },
      },
    ],
  });
  const filler = (_, index) => ({
    mode: "managed",
    type: "aws_subnet",
    name: `subnet_${index}`,
    instances: [{ attributes: { id: `subnet-${index}`, policy: "x".repeat(1000) } }],
  });
  const resources = [...Array.from({ length: 100 }, filler), ...names.map(cluster)];
  return JSON.stringify({ version: 4, resources }, null, 2);
}

/** Workspaces that each hold a cluster. Returns their state files. */
function workspaces(world, count) {
  const write = (_, index) =>
    world.write(
      `fleet/team-${index % 20}/terraform.tfstate.d/w${index}/terraform.tfstate`,
      stateWith(`c${index}`),
    );
  return Promise.all(Array.from({ length: count }, write));
}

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
  times.sort((a, b) => a - b);
  return times[Math.floor(ROUNDS / 2)];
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

/** The sum of a figure over the processes of Tauri apps, of which one runs at a time. */
function total(file, figure) {
  const read = (pid, name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const ofApp = pids.filter((pid) => /^(fitout-desktop|empty-page|WebKit)/.test(read(pid, "comm")));
  return ofApp.reduce((sum, pid) => sum + figure(read(pid, file)), 0);
}

async function settledMb() {
  await sleep(SETTLE_MS);
  return total("smaps_rollup", (text) => Number(text.match(/^Pss: +(\d+)/m)?.[1] ?? 0) / 1024);
}

async function idlePercent() {
  const ticks = () =>
    total("stat", (text) =>
      text
        .split(" ")
        .slice(13, 15)
        .map(Number)
        .reduce((a, b) => a + b),
    );
  const before = ticks();
  await sleep(IDLE_SECONDS * 1000);
  return (100 * (ticks() - before)) / TICKS_A_SECOND / IDLE_SECONDS;
}

async function memory(world) {
  const desktop = await world.desktop();
  const peer = world.start(join(process.env.FITOUT_BIN, "examples/empty-page"));
  await desktop.window("Empty");
  const empty = await settledMb();
  await peer.stop();

  await workspaces(world, 20);
  await world.write(
    world.kubeconfig,
    kubeconfigOf(Array.from({ length: 20 }, (_, index) => `context-${index}`)),
  );
  await ok(world.fitout("sources", "add", "fleet"));
  await world.startApp();
  const open = await settledMb();
  await desktop.closeWindow();
  return { empty, open, tray: await settledMb(), idle: await idlePercent() };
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
const { empty, open, tray, idle } = await inWorld(memory);
for (const [job, mb, limit] of [
  ["Memory with the window open", open, 1.3],
  ["Memory in the tray", tray, 0.3],
]) {
  const ours = `${mb.toFixed(0)} MB, ${(mb / empty).toFixed(2)}×`;
  row(job, ours, `empty Tauri page: ${empty.toFixed(0)} MB`, `${limit}×`, mb / empty < limit);
}
row("Idle in the tray", `${idle.toFixed(2)}% of a core`, "", "0.1%", idle < 0.1);
