// The wizard's first step, with each kind of source.

import assert from "node:assert/strict";
import { appendFile, chmod, cp } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { connectAzure } from "./support/azure-state.js";
import { ECHO, writeChart } from "./support/charts.js";
import { eventually, journey, json, ok } from "./support/index.js";
import { PASSWORD, serveHub, serveInPlaceOf, serveRegistry, USER } from "./support/publishers.js";
import { serveRepository } from "./support/repository.js";
import { openHarbour } from "./support/scenes.js";

const SEARCH = { label: "Search, or paste an address" };
const VERSION = { label: "Chart version" };
const row = (text) => ({ text, within: { label: "Charts" } });
const installed = async (world) => (await json(world.lab.helm("list", "-o=json"))).map(({ chart }) => chart);

/** The example chart, which runs a pod, in each of these versions. */
function helloIn(world, ...versions) {
  const copy = async (version) => {
    await cp(world.chart, join(world.home, `charts/hello-${version}`), { recursive: true });
    return writeChart(world, "hello", {}, version);
  };
  return Promise.all(versions.map(copy));
}

/** The list that a select opens is the desktop's, out of the driver's reach. */
async function pickVersion(window, version) {
  const pick = (select, value) => {
    select.value = value;
    select.dispatchEvent(new Event("change", { bubbles: true }));
  };
  await window.evaluate(pick, await window.find(VERSION), version);
}

async function logIn(window, password) {
  await window.paste({ label: "User name" }, USER);
  await window.paste({ label: "Password or token" }, password);
  await window.click("Log in");
}

async function carryOut(window, verb, done) {
  await window.click("Continue to values");
  await window.click("Continue to review");
  await window.click(`${verb} release`);
  await window.find(done, { timeout: 90_000 });
  await window.click("View release");
}

/** Installs 1.0.0 of the chart that is open, then upgrades it to 2.0.0 from the source that was recorded. */
async function installThenUpgrade(world, window) {
  await eventually(async () => (await window.text(VERSION)) === "2.0.0");
  await pickVersion(window, "1.0.0");
  await carryOut(window, "Install", "Installed hello");
  assert.deepEqual(await installed(world), ["hello-1.0.0"]);

  await window.find("Update to 2.0.0…");
  await window.click("Upgrade…");
  await window.find({ label: "Your values" });
  await window.click({ text: "Chart", within: { label: "Install steps" } });
  await eventually(async () => (await window.text(VERSION)) === "1.0.0");
  assert.deepEqual(
    await window.evaluate((all) => [...all.options].map(({ value }) => value), await window.find(VERSION)),
    ["2.0.0", "1.0.0"],
  );
  await pickVersion(window, "2.0.0");
  await carryOut(window, "Upgrade", "Upgraded hello");
  assert.deepEqual(await installed(world), ["hello-2.0.0"]);
}

journey(
  "the window installs and upgrades from a repository with a password, and from no other",
  async (world) => {
    const { url } = await serveRepository(
      world,
      await helloIn(world, "1.0.0", "2.0.0"),
      `${USER}:${PASSWORD}`,
    );
    const rival = await world.repository([await writeChart(world, "hello", undefined, "9.0.0")]);
    await ok(world.helm("repo", "add", "a-rival", rival.url));
    const window = await openHarbour(world);

    await window.click("Install…");
    await window.paste(SEARCH, url);
    await window.press("Enter");
    await window.find("Log in…");
    await window.click("Log in…");
    await logIn(window, "wrong");
    await window.find({ text: /401/, within: { css: "[role=dialog]" } });
    await logIn(window, PASSWORD);
    await window.click(row("hello"));
    await installThenUpgrade(world, window);
    assert.match(await ok(world.helm("search", "repo", "charts/hello")), /2\.0\.0/);
  },
);

journey("the window installs and upgrades from a registry with a password", async (world) => {
  const { address } = await serveRegistry(world, await helloIn(world, "1.0.0", "2.0.0"), { secure: true });
  const window = await openHarbour(world);

  await window.click("Install…");
  await window.paste(SEARCH, `${address}/hello`);
  await window.click("Open this chart");
  await window.click("Log in…");
  await logIn(window, PASSWORD);
  await installThenUpgrade(world, window);
  await ok(world.helm("show", "chart", `${address}/hello`));
});

journey("a registry's login comes from Docker's credential helper", async (world) => {
  const { host, address } = await serveRegistry(world, await helloIn(world, "1.0.0", "2.0.0"), {
    secure: true,
  });
  const login = JSON.stringify({ Username: USER, Secret: PASSWORD });
  const helper = await world.write(
    "bin/docker-credential-lab",
    `#!/bin/sh\n[ "$(cat)" = ${host} ] && echo '${login}'\n`,
  );
  await chmod(helper, 0o755);
  await world.write(".docker/config.json", JSON.stringify({ credHelpers: { [host]: "lab" } }));
  world.env.PATH += delimiter + dirname(helper);
  const window = await openHarbour(world);

  await window.click("Install…");
  await window.paste(SEARCH, `${address}/hello`);
  await window.click("Open this chart");
  await window.find({ label: "About the chart" });
  await eventually(async () => (await window.text(VERSION)) === "2.0.0");
});

journey("stable/drone comes from the archive, with a warning", async (world) => {
  await serveInPlaceOf(world, "charts.helm.sh", [await writeChart(world, "drone")]);
  const window = await openHarbour(world);

  await window.click("Install…");
  await window.paste(SEARCH, "stable/drone");
  await window.click("Open this chart");
  await window.find({ text: /no updates since November 2020/, within: { label: "About the chart" } });
  await window.click("Continue to values");
  await window.click("Continue to review");
  await window.find(/renders no workload/);
  await window.find(/no updates since November 2020/);
  await window.find(/drone --repo=https:\/\/charts\.helm\.sh\/stable/);
});

journey(
  "a recommended add-on goes to its review at its pinned version, filled in from state",
  async (world) => {
    const files = {
      "values.yaml": "global: {domain: ''}",
      "templates/echo.yaml": `${ECHO}data: {domain: {{ .Values.global.domain }} }`,
    };
    const charts = await Promise.all(
      ["10.1.1", "11.0.0"].map((version) => writeChart(world, "argo-cd", files, version)),
    );
    await serveInPlaceOf(world, "argoproj.github.io", charts);
    const window = await world.launch({ args: [await connectAzure(world)] });

    await window.click({ text: "fjord", within: { css: "nav" } });
    await window.click("Install…");
    await window.find("Recommended for AKS");
    await window.click({ text: "Argo CD", within: { label: "Recommended add-ons" } });
    await window.click("Continue to values");
    await window.evaluate(
      (select) => select.focus(),
      await window.find({ label: "DNS zone", css: "select" }),
    );
    await window.press("ArrowDown");
    await window.click("Continue to review");
    await window.find("Install argo-cd 10.1.1 as argocd, in the new namespace argocd on fjord.");
    await window.find("Not tried: rules that only the new namespace argocd will have.");
    await window.find({ text: /argocd\.shop\.test/, within: { label: "Object YAML" } });
  },
);

journey("a release of unknown source asks for it once, and keeps its subchart", async (world) => {
  await world.write(`${world.chart}/charts/part/Chart.yaml`, "{apiVersion: v2, name: part, version: 1.0.0}");
  await world.write(
    `${world.chart}/charts/part/templates/a.yaml`,
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: part}}",
  );
  await ok(world.lab.helm("install", "web", world.chart));
  const window = await openHarbour(world);

  await window.click("web");
  await window.click("Upgrade…");
  await window.find("Where did web come from?");
  await window.find({ text: "Continue to values", css: ":disabled" });
  await window.click(row("hello"));
  await carryOut(window, "Upgrade", "Upgraded web");
  await ok(world.kubectl("get", "configmap/part"));

  await window.click("Upgrade…");
  await window.paste({ label: "Your values" }, "message: Later");
  await window.click("Close");
  await window.click("Save draft");
  await window.click("Resume your draft of web on harbour");
  await eventually(async () => assert.match(await window.text({ label: "Your values" }), /message: Later/));

  await window.click({ text: "Chart", within: { label: "Install steps" } });
  await window.find({ label: "About the chart" });
  await window.click("Close");
  await window.click("Discard");
  await window.find("Upgrade…");
  await window.gone("Resume your draft of web on harbour");
});

journey("what is typed goes to Artifact Hub only at a click, and offline the cache serves", async (world) => {
  const [vault] = await helloIn(world, "1.0.0");
  await appendFile(join(vault, "Chart.yaml"), "deprecated: true\n");
  const { url } = await world.repository([vault]);
  const repository = { name: "acme", url, verified_publisher: true };
  const queries = await serveHub(world, [
    { name: "hello", version: "1.0.0", description: "Says hello", repository },
  ]);
  await world.write(
    ".config/helm/repositories.yaml",
    "repositories: [{name: away, url: 'http://127.0.0.1:1'}]",
  );
  const index = await world.write(
    ".cache/helm/repository/away-index.yaml",
    "entries: {payroll: [{version: 3.0.0}]}",
  );
  await ok(world.run("touch", ["-d", "yesterday", index]));
  const window = await openHarbour(world);

  await window.click("Install…");
  await window.type(SEARCH, "payroll");
  await window.find(row("payroll"));
  await window.click(/1 source could not be updated/);
  await window.type(SEARCH, "hel");
  await window.click("Search Artifact Hub");
  await window.click(row("Verified"));
  await window.find("The chart's authors have deprecated it.");
  await window.type(SEARCH, "hello");
  await window.find("Search Artifact Hub");
  assert.deepEqual(queries, ["hel"]);
});

journey("the wizard opens on add-ons, and one that is installed leads to its upgrade", async (world) => {
  await ok(world.lab.helm("install", "certs", await writeChart(world, "cert-manager")));
  const window = await openHarbour(world);

  await window.click("Install…");
  const addOns = { css: "li", within: { label: "Recommended add-ons" } };
  assert.match(
    await window.text({ ...addOns, text: /Installed/ }),
    /cert-manager.*1\.0\.0 · default\/certs/s,
  );
  assert.doesNotMatch((await window.texts(addOns)).join(), /Karpenter/, "that one is only for EKS");
  await window.press(..."argo");
  await window.find(row("Argo CD"));

  await window.click({ text: "cert-manager", within: addOns });
  await window.find("Where did certs come from?");
});
