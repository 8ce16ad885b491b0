// Releases as Fitout reads them, with Helm as the judge.

import assert from "node:assert/strict";
import { gunzipSync, gzipSync } from "node:zlib";
import { writeChart } from "./support/charts.js";
import { fails, journey, json, ok, pick } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";

/** Replaces the record of a revision with what `change` makes of it. */
async function tamper(world, name, revision, change, labels = {}) {
  const secret = `secret/sh.helm.release.v1.${name}.v${revision}`;
  const stored = (await json(world.kubectl("get", secret, "-o=json"))).data.release;
  const record = JSON.parse(gunzipSync(Buffer.from(atob(stored), "base64")));
  const release = gzipSync(JSON.stringify(change(record))).toString("base64");
  await ok(
    world.kubectl("patch", secret, "-p", JSON.stringify({ metadata: { labels }, stringData: { release } })),
  );
}

journey("the list, history, values, manifest and notes are Helm's own", async (world) => {
  await useLab(world);
  const upgrade = (...settings) => ok(world.helm("upgrade", "--install", "web", world.chart, ...settings));
  await upgrade("--set=replicas=0,message=first");
  await upgrade("--set=replicas=0,message=港,extra.list={1,no}");

  const [{ name, namespace, status }] = await json(world.helm("list", "-o=json"));
  assert.deepEqual(
    pick(
      await json(world.fitout("releases", "--json")),
      "name",
      "namespace",
      "revision",
      "status",
      "chart",
      "version",
    ),
    [{ name, namespace, revision: 2, status, chart: "hello", version: "0.1.0" }],
  );
  assert.deepEqual(await json(world.fitout("releases", "--json", "-n=kube-system")), []);

  const revisions = (history) => pick(history, "revision", "status", "description");
  assert.deepEqual(
    revisions(await json(world.fitout("release", "history", "web", "--json"))),
    revisions(await json(world.helm("history", "web", "-o=json"))).reverse(),
  );
  for (const [view, ...options] of [
    ["values"],
    ["values", "--all"],
    ["values", "--revision=1"],
    ["manifest"],
    ["notes"],
  ]) {
    const ours = await ok(world.fitout("release", view, "web", "--reveal", ...options));
    const helms = await ok(world.helm("get", view, "web", ...options));
    assert.equal(ours.trim(), helms.replace(/^[A-Z -]+:\n/, "").trim(), view);
  }
  await fails(world.fitout("release", "values", "web", "--revision=9"), /no release “web” at revision 9/);
});

journey("a pending release comes first, and one that cannot be decoded is still listed", async (world) => {
  await useLab(world);
  const chart = await writeChart(world, "echo");
  for (const name of ["a-fine", "b-damaged", "c-stuck", "c-stuck"]) {
    await ok(world.helm("upgrade", "--install", name, chart));
  }
  const mark = (revision, status) =>
    tamper(world, "c-stuck", revision, (record) => ({ ...record, info: { ...record.info, status } }), {
      status,
    });
  await mark(1, "deployed");
  await mark(2, "pending-upgrade");
  await tamper(world, "b-damaged", 1, () => "nonsense");

  const releases = await json(world.fitout("releases", "--json"));
  assert.deepEqual(pick(releases, "name", "revision", "status"), [
    { name: "c-stuck", revision: 2, status: "pending-upgrade" },
    { name: "b-damaged", revision: 1, status: "deployed" },
    { name: "a-fine", revision: 1, status: "deployed" },
  ]);
  assert.match(releases[1].unreadable, /not a Helm release/);
  await fails(world.fitout("release", "values", "b-damaged"), /cannot be read/);
  await fails(
    world.fitout("install", "c-stuck", chart, "--dry-run"),
    /pending-upgrade/,
    /release recover c-stuck/,
  );
});

journey("a user who is limited to one namespace can work in it", async (world) => {
  const chart = await writeChart(world, "echo");
  const asAdmin = (...args) => ok(world.lab.kubectl("-n=team", ...args));
  await asAdmin("create", "namespace", "team");
  await asAdmin("create", "serviceaccount", "dev");
  await asAdmin("create", "role", "dev", "--verb=*", "--resource=secrets,configmaps");
  await asAdmin("create", "rolebinding", "dev", "--role=dev", "--serviceaccount=team:dev");
  await ok(world.lab.helm("install", "hidden", chart));
  const token = (await asAdmin("create", "token", "dev")).trim();
  await useLab(world, { lab: { user: { token }, namespace: "team" } });

  await ok(world.fitout("install", "mine", chart, "--yes"));
  const { stdout, stderr } = await world.fitout("releases", "--json");
  assert.deepEqual(pick(JSON.parse(stdout), "name", "namespace"), [{ name: "mine", namespace: "team" }]);
  assert.match(stderr, /only the namespace team/);

  await fails(world.fitout("releases", "-n=default"), /forbidden/);
  await fails(world.fitout("install", "web", world.chart, "--dry-run"), /does not allow this.*forbidden/);
});
