// Finding and fetching charts through the CLI.

import assert from "node:assert/strict";
import { appendFile, chmod, readFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { writeChart } from "./support/charts.js";
import { fails, journey, json, ok, pick } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";
import { PASSWORD, serveHub, serveRegistry, USER } from "./support/publishers.js";
import { serve, serveRepository } from "./support/repository.js";

const versionsOf = (world, name, ...versions) =>
  Promise.all(versions.map((version) => writeChart(world, name, undefined, version)));
const provenance = (world) => readFile(join(world.env.FITOUT_HOME, "provenance.json"), "utf8");
const sources = async (world) =>
  Object.values(Object.values(JSON.parse(await provenance(world)).clusters)[0]).map(({ source }) => source);
const withPassword = (world, ...args) =>
  ok(world.run("helm", [...args, `--username=${USER}`, "--password-stdin"], { input: PASSWORD }));

journey("search reads Helm's cache, agrees with Helm, and asks nobody", async (world) => {
  const [proxy] = await versionsOf(world, "proxy", "0.1.0");
  await appendFile(join(proxy, "Chart.yaml"), "description: Fronts a web server\ndeprecated: true\n");
  const charts = [proxy, ...(await versionsOf(world, "web", "1.9.0", "1.10.0", "2.0.0-rc.1"))];
  const { url, requests } = await world.repository(charts);
  const queries = await serveHub(world, []);
  await ok(world.helm("repo", "add", "shelf", url));
  requests.length = 0;

  const found = await json(world.fitout("search", "WEB", "--json"));
  assert.deepEqual(pick(found, "name", "version", "repo", "deprecated"), [
    { name: "web", version: "1.10.0", repo: "shelf", deprecated: false },
    { name: "proxy", version: "0.1.0", repo: "shelf", deprecated: true },
  ]);
  const helms = await json(world.helm("search", "repo", "web", "-o=json"));
  assert.deepEqual(pick(helms, "version"), pick(found, "version"));
  assert.match(await ok(world.fitout("search", "shelf/pro")), /proxy +0\.1\.0 +shelf +\(deprecated\) Fronts/);
  assert.deepEqual(await json(world.fitout("search", "our-secret-chart", "--json")), []);
  assert.deepEqual({ requests, queries }, { requests: [], queries: [] });

  const index = join(world.home, ".cache/helm/repository/shelf-index.yaml");
  await world.write(index, "entries:\n  web:\n  - version: 3.0.0\n");
  await utimes(index, 0, 0);
  const outdated = await world.fitout("search", "web");
  assert.match(outdated.stdout + outdated.stderr, /3\.0\.0.*Over a day old: shelf/s);
  await world.write(index, "entries: [");
  await fails(world.fitout("search", "web"), /Cannot read .*shelf-index\.yaml/, /--update/);
  assert.match(await ok(world.fitout("search", "web", "--update")), /1\.10\.0/);
});

journey("search goes to Artifact Hub when told, and what it finds installs", async (world) => {
  await useLab(world);
  const { url } = await world.repository(await versionsOf(world, "web", "1.0.0"));
  const queries = await serveHub(world, [
    { name: "web", version: "1.0.0", description: "\u001b[2J", repository: { name: "acme", url } },
    { name: "web-too", version: "1.0.0", repository: { name: "sly", url: "shelf" } },
  ]);

  const found = await json(world.fitout("search", "web", "--hub", "--json"));
  assert.deepEqual(pick(found, "name", "version", "repo"), [{ name: "web", version: "1.0.0", repo: "acme" }]);
  const table = await ok(world.fitout("search", "web", "--hub"));
  assert.ok(table.includes(url) && !table.includes("\u001b"));
  await fails(world.fitout("search", "busy", "--hub"), /Artifact Hub answered 429/);
  assert.deepEqual(queries, ["web", "web", "busy"]);
  await ok(world.fitout("install", "web", "web", "--repo", found[0].source.repo, "--yes"));
});

journey("a private repository asks for a login, and the record of the source holds none", async (world) => {
  await useLab(world);
  const charts = await versionsOf(world, "web", "1.0.0");
  const { url, requests } = await serveRepository(world, charts, `${USER}:${PASSWORD}`);
  await fails(world.fitout("install", "a", "web", "--repo", url, "--yes"), /refused.*401/, /helm repo add/);

  await withPassword(world, "repo", "add", "vault", url);
  requests.length = 0;
  await ok(world.fitout("install", "a", "web", "--repo", url, "--version=1.0.0", "--yes"));
  assert.deepEqual(requests, ["/web-1.0.0.tgz"], "it is pulled once, for both the review and the install");

  await ok(world.helm("repo", "add", "inline", url.replace("//", `//${USER}:${PASSWORD}@`)));
  const { code, stdout, stderr } = await world.fitout("install", "b", "inline/web", "--yes");
  assert.equal(code, 0, stderr);
  const source = { chart: "web", repo: url, version: "1.0.0" };
  assert.deepEqual(await sources(world), [source, source]);
  const listed = await ok(world.fitout("search", "--json"));
  assert.ok(![stdout, stderr, listed, await provenance(world)].join().includes(PASSWORD));
});

journey("a signed address is fetched, and reaches no command line, output or record", async (world) => {
  await useLab(world);
  const { url } = await world.repository(await versionsOf(world, "web", "1.0.0"));
  const signed = await serve(world, async (request, response) => {
    const [path, query] = request.url.split("?");
    if (query !== "sig=hunter2") return response.writeHead(403).end();
    const answer = await fetch(url + path);
    response.writeHead(answer.status).end(Buffer.from(await answer.arrayBuffer()));
  });
  world.env.FITOUT_HELM = await world.write("helm", '#!/bin/sh\necho "$@" >> "$0.log"\nexec helm "$@"\n');
  await chmod(world.env.FITOUT_HELM, 0o755);

  const repo = `--repo=${signed}?sig=hunter2`;
  const shown = [
    await ok(world.fitout("install", "a", `${signed}/web-1.0.0.tgz?sig=hunter2`, "--dry-run")),
    await ok(world.fitout("install", "a", "web", repo, "--yes")),
    await ok(world.fitout("search", repo, "--json")),
    await fails(world.fitout("install", "a", "wob", repo, "--yes"), /repository has no chart "wob"\./),
    await fails(world.fitout("install", "a", `${signed}/wob.tgz?sig=hunter2`, "--yes"), /wob\.tgz.*404/),
  ];
  const commands = await readFile(`${world.env.FITOUT_HELM}.log`, "utf8");
  assert.match(commands, /^pull /m);
  assert.doesNotMatch([commands, ...shown, await provenance(world)].join(), /hunter2/);
});

journey(
  "a private registry serves its latest version, even one whose tag Helm passes over",
  async (world) => {
    await useLab(world);
    const charts = await versionsOf(world, "web", "1.0.0+build", "v1.1.0", "2.0.0-rc.1");
    const { host, address } = await serveRegistry(world, charts, { secure: true });
    const chart = `${address}/web`;
    await fails(world.fitout("install", "web", chart, "--yes"), /refused/, /helm registry login/);

    await withPassword(world, "registry", "login", host);
    await ok(world.fitout("install", "web", chart, "--version=1.0.0+build", "--yes"));
    const { stderr } = await world.fitout("install", "web", chart, "--yes");
    assert.match(stderr, /Upgrade web from web 1\.0\.0\+build \(revision 1\) to web v1\.1\.0/);
    assert.deepEqual(await sources(world), [{ chart, repo: null, version: "v1.1.0" }]);

    const untrusting = { env: { SSL_CERT_FILE: undefined } };
    await fails(world.run("fitout", ["install", "web", chart, "--yes"], untrusting), /certificate/);
  },
);

journey("a registry that grants tokens and pages its tags is read to the end", async (world) => {
  await useLab(world);
  const { host } = await serveRegistry(world, await versionsOf(world, "web", "1.0.0", "v1.1.0"));
  // Docker's registry does neither by itself, so this stands in front of it.
  const front = await serve(world, async (request, response) => {
    if (request.url.startsWith("/token?")) return response.end('{"token": "granted"}');
    if (request.headers.authorization !== "Bearer granted") {
      return response
        .writeHead(401, { "WWW-Authenticate": `Bearer realm="${front}/token",service="lab"` })
        .end();
    }
    if (request.url.endsWith("/tags/list")) {
      return response
        .writeHead(200, { Link: `<${request.url}?last=1>; rel="next"` })
        .end('{"tags": ["1.0.0"]}');
    }
    const { method, headers } = request;
    const answer = await fetch(`http://${host}${request.url}`, {
      method,
      headers: { accept: headers.accept },
    });
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    response.end(Buffer.from(await answer.arrayBuffer()));
  });

  const chart = `${front.replace("http:", "oci:")}/charts/web`;
  assert.match(
    await ok(world.fitout("install", "web", chart, "--dry-run")),
    /^Install web from web v1\.1\.0/,
  );
});
