// Installing and upgrading through the CLI, with real Helm.

import assert from "node:assert/strict";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { ECHO, writeChart } from "./support/charts.js";
import { eventually, fails, journey, json, ok, pick } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";

async function seenByChart(world, name) {
  const values = await ok(world.kubectl("get", "configmap", name, "-o=jsonpath={.binaryData.values}"));
  return JSON.parse(Buffer.from(values, "base64"));
}

async function install(world, name, chart, values, ...options) {
  const file = await world.write("values.yaml", values);
  return world.fitout("install", name, chart, "--yes", ...options, "-f", file);
}

journey("a chart installs into a new namespace, and its pods serve when the command ends", async (world) => {
  await useLab(world);
  const { code, stdout, stderr } = await install(world, "web", world.chart, "message: Ahoy", "-n=shop");

  assert.equal(code, 0, stderr);
  assert.match(stderr, /in the new namespace shop on lab.*Deployment web: 1\/1 ready/s);
  assert.match(stdout, /^Installed web in shop on lab\.\n\nweb is serving "Ahoy"/);
  const page = () => ok(world.kubectl("get", "--raw", "/api/v1/namespaces/shop/services/web:http/proxy/"));
  assert.equal(await eventually(page), "Ahoy");
});

journey("a chart comes from an archive, a repository's URL or its name", async (world) => {
  await useLab(world);
  const versions = ["1.0.0", "2.0.0"].map((version) => writeChart(world, "echo", undefined, version));
  const { url, archives } = await world.repository(await Promise.all(versions));

  await ok(world.fitout("install", "archive", archives[0], "--yes"));
  await ok(world.fitout("install", "by-url", "echo", "--repo", url, "--yes"));
  await fails(world.fitout("install", "named", "shelf/echo", "--yes"), /helm repo add/);
  await ok(world.helm("repo", "add", "shelf", url));
  await ok(world.fitout("install", "named", "shelf/echo", "--version=1.0.0", "--yes"));

  assert.deepEqual(pick(await json(world.helm("list", "-o=json")), "name", "chart"), [
    { name: "archive", chart: "echo-1.0.0" },
    { name: "by-url", chart: "echo-2.0.0" },
    { name: "named", chart: "echo-1.0.0" },
  ]);
  await fails(
    world.fitout("install", "web", "shelf/echo", "--version=9", "--yes"),
    /could not get the chart/,
  );
  const withLogin = url.replace("//", "//me:hunter2@");
  await fails(world.fitout("install", "web", "echo", "--repo", withLogin, "--yes"), /holds a password/);
  await fails(world.fitout("install", "web", world.workspace, "--yes"), /has no Chart\.yaml/);
});

journey("overrides stay without -f, are replaced by it, and never hold a default back", async (world) => {
  await useLab(world);
  const chart = (tag) =>
    writeChart(
      world,
      "echo",
      { "templates/echo.yaml": ECHO, "values.yaml": `{a: 1, b: 2, tag: "${tag}"}` },
      `${tag}.0.0`,
    );

  await ok(install(world, "web", await chart(1), "a: 3\nhostNetwork: true"));
  await ok(world.fitout("install", "web", await chart(2), "--yes"));
  assert.deepEqual(await seenByChart(world, "web"), { a: 3, b: 2, hostNetwork: true, tag: "2" });

  await ok(install(world, "web", await chart(2), "b: null"));
  assert.deepEqual(await seenByChart(world, "web"), { a: 1, tag: "2" });

  await ok(install(world, "web", await chart(2), ""));
  assert.deepEqual(await seenByChart(world, "web"), { a: 1, b: 2, tag: "2" });
  assert.deepEqual((await json(world.helm("get", "values", "web", "-o=json"))) ?? {}, {});
});

journey("values reach a chart exactly as with helm -f", async (world) => {
  await useLab(world);
  const chart = await writeChart(world, "echo", {
    "templates/echo.yaml": ECHO,
    "values.yaml": "gone: 1\nmap: {kept: 1}",
  });
  const awkward = String.raw`
words: [yes, n, Off, ~, "no", 12:30, 2024-01-01, 2024-01-01T10:00:00Z, !!str 5, !!float 5, !!binary aGk=, <<]
numbers: [0755, 0o17, 089, 0x1F, 0b11, 1_000, 1.10, 1234e56, 1000000, 9007199254740993, -0, +1, .5, 1., 1e999]
keys: {y: 1, 010: 2, 1.0: 3, 2.50: 4, "<<": 5}
text: ["🚢 \u0085\u2028\x7f\e", 'it''s', " padded "]
folded: >-
  one
  two

  three
base: &base {a: 1, b: 1}
merged: {<<: *base, b: 2}
twice: 1
twice: 2
gone: null
map: {added: [1, 2]}
---
later: document
`;
  const windows = "\ufeffmap:\r\n  added: [港]\r\n  block: |\r\n    a\r\n";
  const files = async (encoding) => [
    ...["-f", await world.write("first.yaml", awkward)],
    ...["-f", await world.write("second.yaml", Buffer.from(windows, encoding))],
  ];

  await ok(world.helm("install", "helms", chart, ...(await files("utf8"))));
  for (const encoding of ["utf8", "utf16le"]) {
    await ok(world.fitout("install", "ours", chart, "--yes", ...(await files(encoding))));
    assert.deepEqual(await seenByChart(world, "ours"), await seenByChart(world, "helms"));
  }

  // Helm drops an unterminated line of exactly this length.
  const long = "x".repeat(4096 - '{"long":""}'.length);
  await ok(
    world.run("fitout", ["install", "ours", chart, "--yes", "-f", "-"], { input: `{"long":"${long}"}` }),
  );
  assert.equal((await seenByChart(world, "ours")).long, long);
});

journey(
  "pods that cannot start fail the install with their cause, and the next one mends it",
  async (world) => {
    await useLab(world);
    const broken = install(world, "web", world.chart, "image: lab.invalid/missing:1", "--timeout=8s");
    await fails(broken, /did not become ready/, /Revision 1 is recorded as failed/);
    await eventually(async () => /ImagePull/.test(await ok(world.fitout("release", "status", "web"))));

    const { code, stderr } = await install(world, "web", world.chart, "");
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr, /stalled/, "the pod that it replaces is no stall");
  },
);

journey("Ctrl-C leaves a failed release, not a pending one", async (world) => {
  await useLab(world);
  const values = await world.write("values.yaml", "image: lab.invalid/missing:1");

  for (const revision of [1, 2]) {
    const running = world.start("fitout", ["install", "web", world.chart, "--yes", "-f", values]);
    await eventually(() => running.stderr.includes("Waiting up to"));
    await fails(
      running.stop("SIGINT"),
      /cancelled/,
      new RegExp(`Revision ${revision} is recorded as failed`),
    );
    assert.equal((await json(world.helm("status", "web", "-o=json"))).info.status, "failed");
  }
});

journey("an upgrade by someone else while Fitout asks is not overwritten", async (world) => {
  await useLab(world);
  const chart = await writeChart(world, "echo");
  await ok(world.helm("install", "web", chart));
  const answerLater = `(until [ -e go ]; do sleep 0.1; done; echo y) | script -qec "fitout install web '${chart}'" /dev/null`;
  const asking = world.start("sh", ["-c", answerLater]);
  await asking.waitFor(/Go on\?/);

  await ok(world.helm("upgrade", "web", chart, "--set=theirs=kept"));
  await world.write("go", "");

  assert.match((await asking.ended).stdout, /Somebody has changed “web” since the review/);
  assert.deepEqual(await seenByChart(world, "web"), { theirs: "kept" });
});

journey("Ctrl-C is heard while the values are still being typed", async (world) => {
  await useLab(world);
  const chart = await writeChart(world, "echo");
  await ok(world.run("mkfifo", ["typing"]));
  const running = world.start("fitout", ["install", "web", chart, "--yes", "-f", "typing"]);
  // This opens once Fitout reads the other end.
  const typing = await open(join(world.home, "typing"), "w");
  world.defer(() => typing.close());

  await fails(running.stop("SIGINT"), /Nothing was changed/);
});

journey("a Helm that is missing or too old is named as the cause", async (world) => {
  await useLab(world);
  const fitout = join(process.env.FITOUT_BIN, "fitout");
  const installWith = (env) => world.run(fitout, ["install", "web", world.chart, "--yes"], { env });
  const old = await world.write("helm", "#!/bin/sh\necho v3.21.4+g1234567\n");
  await ok(world.run("chmod", ["+x", old]));

  await fails(installWith({ PATH: world.workspace }), /needs Helm 4.*found no Helm/, /helm\.sh/);
  await fails(installWith({ PATH: world.home }), /needs Helm 4.*is v3\.21\.4/);
  await ok(world.run(fitout, ["releases"], { env: { PATH: world.workspace } }));
});
