// Fitout and kubectl make the same random edits to two copies of a random kubeconfig, and must agree.
// FITOUT_SEEDS=200 tries more of them.

import assert from "node:assert/strict";
import { delimiter } from "node:path";
import { journey, json, ok } from "./support/index.js";
import { read } from "./support/kubeconfigs.js";
import { NAMES, Random, randomKubeconfig } from "./support/random-kubeconfig.js";

const SEEDS = Number(process.env.FITOUT_SEEDS ?? 16);
const EDITS = 5;

journey("kubectl agrees on random edits, comments stay, and undo restores every byte", async (world, t) => {
  for (let seed = 1; seed <= SEEDS; seed++) await t.test(`seed ${seed}`, () => trySeed(world, seed));
});

async function trySeed(world, seed) {
  const random = new Random(seed);
  const texts = Array.from({ length: 1 + random.below(3) }, () => randomKubeconfig(random));
  const ours = await copy(world, `${seed}/ours`, texts);
  const theirs = await copy(world, `${seed}/theirs`, texts);

  let config = await theirs.view();
  for (let count = 0; count < EDITS && config.contexts; count++) {
    const names = config.contexts.map((context) => context.name);
    const edit = random.choose([switchTo, rename, setNamespace, remove]);
    await edit({ ours, theirs, config, random, names, name: random.choose(names) });

    config = await theirs.view();
    assert.deepEqual(await ours.view(), config, `after ${edit.name}`);
  }

  const listed = JSON.parse(await ours.fitout("contexts", "--json"));
  assert.deepEqual(
    new Set(listed.map(({ name }) => name)),
    new Set(config.contexts?.map(({ name }) => name)),
  );
  for (const [index, text] of (await ours.texts()).entries()) {
    assert.deepEqual(text.match(/# note.*/g), texts[index].match(/# note.*/g));
    if (texts[index].includes("\r\n")) assert.doesNotMatch(text, /[^\r]\n/);
    if (texts[index].startsWith("{")) JSON.parse(text);
  }
  while ((await world.run("fitout", ["undo"], { env: ours.env })).code === 0);
  assert.deepEqual(await ours.texts(), texts);
}

async function copy(world, folder, texts) {
  const files = await Promise.all(texts.map((text, index) => world.write(`${folder}/${index}`, text)));
  const env = { KUBECONFIG: files.join(delimiter) };
  const kubectl = (...args) => ok(world.run("kubectl", ["config", ...args], { env }));
  return {
    env,
    files,
    kubectl,
    fitout: (...args) => ok(world.run("fitout", args, { env })),
    view: (...args) => json(world.run("kubectl", ["config", "view", "--raw", "-o=json", ...args], { env })),
    texts: () => Promise.all(files.map(read)),
  };
}

async function switchTo({ ours, theirs, name }) {
  await ours.fitout("use", "--", name);
  await theirs.kubectl("use-context", "--", name);
}

async function rename({ ours, theirs, random, names, name }) {
  const free = random.choose(NAMES.filter((candidate) => !names.includes(candidate)));
  await ours.fitout("contexts", "rename", "--", name, free);
  await theirs.kubectl("rename-context", "--", name, free);
}

async function setNamespace({ ours, theirs, random, name }) {
  const namespace = random.choose(["web", "no", "123", "1e3", ""]);
  await ours.fitout("contexts", "namespace", "--", name, namespace);
  await theirs.kubectl("set-context", `--namespace=${namespace}`, "--", name);
}

/** kubectl leaves the current context dangling and the unused entries behind, so it takes several steps. */
async function remove({ ours, theirs, config, name }) {
  await ours.fitout("contexts", "remove", "--", name);

  await theirs.kubectl("delete-context", "--", name);
  const remaining = [];
  for (const file of theirs.files) {
    if (config["current-context"] === name)
      await theirs.kubectl("unset", "current-context", `--kubeconfig=${file}`);
    remaining.push(...((await theirs.view(`--kubeconfig=${file}`)).contexts ?? []));
  }
  const removed = config.contexts.find((context) => context.name === name).context;
  for (const kind of ["cluster", "user"]) {
    const isUsed = remaining.some(({ context }) => context[kind] === removed[kind]);
    if (!isUsed) await theirs.kubectl(`delete-${kind}`, "--", removed[kind]);
  }
}
