// A dry run changes nothing, and fails where the real install would and nowhere else.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { BUOY, buoyCrd, configMap, ECHO, hook, object, writeChart } from "./support/charts.js";
import { eventually, fails, journey, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";

journey("a dry run shows what would change and changes nothing", async (world) => {
  await useLab(world);
  const shown = await ok(world.fitout("install", "web", world.chart, "-n=shop", "--dry-run"));
  assert.match(shown, /^Install web from hello .*new namespace shop.*create +Deployment web/s);
  assert.doesNotMatch(shown, /warning/);
  assert.doesNotMatch(await ok(world.kubectl("get", "namespaces")), /shop/);

  await ok(world.helm("install", "web", world.chart, "--set=replicas=0"));
  const stored = () => ok(world.kubectl("get", "secrets,configmaps,services", "-o=yaml"));
  const before = await stored();
  const values = await world.write("values.yaml", "replicas: 0\nmessage: Ahoy");
  const diff = await ok(world.fitout("install", "web", world.chart, "--dry-run", "-f", values));
  assert.match(diff, /update +ConfigMap web.*- +message: "Hello from Fitout"\n +\+ +message: "Ahoy"/s);
  assert.equal(await stored(), before);
});

journey("a dry run refuses bad values, also for a namespace that does not exist yet", async (world) => {
  await useLab(world);
  const cases = [
    ["replicas: abc", /Deployment web.*replicas/],
    ["replicas: -1", /Deployment.*greater than or equal to 0/],
    ['message: ""', /message is required/],
    ["replicas: [", /values\.yaml: line \d/],
  ];
  for (const [values, cause] of cases) {
    const file = await world.write("values.yaml", values);
    for (const namespace of ["default", "new"]) {
      await fails(
        world.fitout("install", "web", world.chart, "-n", namespace, "--dry-run", "-f", file),
        cause,
      );
    }
  }
});

journey("a dry run foresees what stops Helm only once it has begun", async (world) => {
  await useLab(world);
  world.defer(() => world.kubectl("delete", "crd/buoys.test.invalid", "quota/none"));
  await ok(world.kubectl("create", "quota", "none", "--hard=count/serviceaccounts=0"));
  await eventually(
    async () => (await ok(world.kubectl("get", "quota/none", "-o=jsonpath={.status.used}"))) !== "",
  );

  const cases = {
    quota: [{ "templates/a.yaml": object("v1", "ServiceAccount", { name: "a" }) }, /exceeded quota/],
    namespace: [{ "templates/a.yaml": configMap({ name: "a", namespace: "absent" }) }, /"absent" not found/],
    hook: [{ "templates/a.yaml": configMap(hook("Bad_Name", "post-install")) }, /Bad_Name/],
    size: [{ "templates/a.yaml": ECHO, ballast: randomBytes(900_000) }, /too large/],
    kind: [
      {
        "crds/a.yaml": buoyCrd(),
        "templates/a.yaml": BUOY,
        "templates/b.yaml": BUOY.replace("Buoy", "Beacon"),
      },
      /Beacon/,
    ],
  };
  for (const [name, [files, cause]] of Object.entries(cases)) {
    const chart = await writeChart(world, name, files);
    await fails(world.fitout("install", name, chart, "--dry-run"), cause);
    await fails(world.helm("install", name, chart));
  }
});

journey("a dry run foresees an upgrade that clashes with what is there", async (world) => {
  await useLab(world);
  const chart = (fields) => writeChart(world, "a", { "templates/a.yaml": configMap({ name: "a" }, fields) });
  const clashes = async (fields, cause) => {
    await fails(world.fitout("install", "a", await chart(fields), "--dry-run"), cause);
    assert.equal((await world.helm("upgrade", "a", await chart(fields))).code, 1);
  };
  await ok(world.helm("install", "a", await chart({ data: { size: "1" } })));

  await ok(world.kubectl("patch", "configmap/a", '-p={"data": {"size": "2"}}'));
  await clashes({ data: { size: "3" } }, /Another tool manages a field/);

  await ok(world.kubectl("patch", "configmap/a", '-p={"immutable": true}'));
  await clashes({ data: { size: "2", more: "1" } }, /cannot change/);
});

journey("a dry run raises no alarm over what the chart itself brings first", async (world) => {
  await useLab(world);
  world.defer(() => world.kubectl("delete", "crd/buoys.test.invalid"));
  const chart = await writeChart(world, "whole", {
    "crds/buoy.yaml": buoyCrd(),
    "templates/buoy.yaml": BUOY,
    "templates/namespace.yaml": object("v1", "Namespace", { name: "annex" }),
    "templates/in-annex.yaml": configMap({ name: "a", namespace: "annex" }),
    "templates/hook.yaml": configMap(hook("once", "pre-install,pre-upgrade"), {
      immutable: true,
      data: { revision: "{{ .Release.Revision }}" },
    }),
  });

  for (const action of [/^Install/, /^Upgrade/]) {
    const shown = await ok(world.fitout("install", "whole", chart, "-n=new", "--dry-run"));
    assert.match(shown, action);
    assert.doesNotMatch(shown, /may refuse/);
    await ok(world.fitout("install", "whole", chart, "-n=new", "--yes"));
  }
});
