// What the benchmarks that need a screen share. Importing it chooses the release build and begins the table.

import { join } from "node:path";
import { World } from "../support/world.js";

process.env.FITOUT_BIN = join(process.env.FITOUT_BIN, "../release");
console.log("| Job | Fitout | Peer | Target |\n|---|---|---|---|");

export async function inWorld(job, ...args) {
  const world = await World.create();
  return job(world, ...args).finally(() => world.end());
}

export function row(job, ours, peer, target, isMet) {
  console.log(`| ${job} | ${ours} | ${peer} | ${target}: ${isMet ? "met" : "MISSED"} |`);
}
