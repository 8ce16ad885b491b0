// Records of every kind that a cluster holds, and what is read from them.

import assert from "node:assert/strict";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { chartOf, configMap, deployment, hookJob, writeChart } from "./support/charts.js";
import { eventually, fails, journey, json, ok, pick } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";
import { edit, HELM_3, statuses } from "./support/releases.js";

const list = (world, ...options) => json(world.fitout("releases", "--json", ...options));

journey("records of Helm 3 and 4, in Secrets and ConfigMaps, read as Helm reads them", async (world) => {
  await useLab(world, { lab: { namespace: "mixed" } });
  await ok(world.kubectl("create", "namespace", "mixed"));
  for (const [name, program, driver] of [
    ["three", HELM_3, "secret"],
    ["three-maps", HELM_3, "configmap"],
    ["four-maps", "helm", "configmap"],
  ]) {
    const helm = (...args) => world.run(program, args, { env: { HELM_DRIVER: driver } });
    await ok(helm("install", name, world.chart, "--set=replicas=0,message=first"));
    await ok(helm("upgrade", name, world.chart, "--set=replicas=0,message=港"));

    const helms = (await json(helm("list", "-o=json"))).find((release) => release.name === name);
    const ours = (await list(world)).find((release) => release.name === name);
    assert.deepEqual(
      [ours.namespace, String(ours.revision), ours.status, `${ours.chart}-${ours.version}`],
      [helms.namespace, helms.revision, helms.status, helms.chart],
    );
    const revisions = (history) => pick(history, "revision", "status", "description");
    assert.deepEqual(
      revisions(await json(world.fitout("release", "history", name, "--json"))),
      revisions(await json(helm("history", name, "-o=json"))).reverse(),
    );
    for (const [view, ...options] of [["values"], ["values", "--all"], ["manifest", "--revision=1"]]) {
      const text = await ok(world.fitout("release", view, name, "--reveal", ...options));
      assert.equal(
        text.trim(),
        (await ok(helm("get", view, name, ...options))).replace(/^[A-Z -]+:\n/, "").trim(),
      );
    }

    await ok(world.fitout("release", "rollback", name, "--yes"));
    assert.equal((await json(helm("get", "values", name, "-o=json"))).message, "first");
    assert.deepEqual((await json(world.fitout("release", "drift", name, "--json"))).objects, []);
  }
});

journey("Helm 2 is listed by its labels, and Flux and Terraform are named and warned of", async (world) => {
  await world.apply();
  await ok(world.fitout("connect", world.workspace, "--use"));
  await ok(world.kubectl("create", "namespace", "tiller"));
  for (const [revision, status] of [
    [1, "SUPERSEDED"],
    [2, "PENDING_UPGRADE"],
  ]) {
    const labels = { OWNER: "TILLER", NAME: "old", STATUS: status, VERSION: String(revision) };
    const input = configMap({ name: `old.v${revision}`, namespace: "tiller", labels });
    await ok(world.run("kubectl", ["create", "-f", "-"], { input }));
  }
  const labels =
    "  labels:\n    helm.toolkit.fluxcd.io/name: shop\n    helm.toolkit.fluxcd.io/namespace: flux-system\n";
  const labelled = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: fluxed\n${labels}`;
  await ok(world.helm("install", "fluxed", await chartOf(world, "fluxed", labelled)));
  const chart = await writeChart(world, "echo");
  for (const name of ["managed", "namesake"]) await ok(world.helm("install", name, chart));

  // Add-ons often have a root module of their own, and every cluster has releases of the same names.
  const installed = (await json(world.helm("status", "managed", "-o=json"))).info.first_deployed;
  const resource = (name, time) => {
    const attributes = {
      name,
      namespace: "default",
      metadata: [{ first_deployed: Math.floor(time / 1000) }],
    };
    return { mode: "managed", type: "helm_release", name, instances: [{ attributes }] };
  };
  const resources = [resource("managed", Date.parse(installed)), resource("namesake", 1e12)];
  await world.write("addons/terraform.tfstate", JSON.stringify({ version: 4, serial: 1, resources }));
  await ok(world.fitout("sources", "add", "addons"));

  const { stdout, stderr } = await world.fitout("releases");
  assert.match(stdout, /^old +tiller +2 +pending-upgrade \(Tiller\)/m);
  assert.match(stderr, /helm 2to3 convert/);
  const preview = (name) => ok(world.fitout("release", "uninstall", name, "--dry-run"));
  assert.match(
    await preview("fluxed"),
    /warning: Flux manages “fluxed” through the HelmRelease flux-system\/shop/,
  );
  assert.match(await preview("managed"), /warning: Terraform manages “managed” through helm_release.managed/);
  assert.doesNotMatch(await preview("namesake"), /warning/);
  assert.match(await ok(world.fitout("install", "managed", chart, "--dry-run")), /Terraform manages/);
});

journey(
  "the list shows failing pods first, and its cache is neither secret nor trusted blindly",
  async (world) => {
    await useLab(world);
    await ok(world.helm("install", "a-fine", world.chart, "--set=auth.password=open-sesame"));
    const missing = deployment("b-broken", { container: { image: "lab.invalid/missing:1" } });
    await ok(world.helm("install", "b-broken", await chartOf(world, "broken", missing)));
    await eventually(async () =>
      assert.match(
        await ok(world.fitout("releases")),
        /\nb-broken .* deployed +\w*ImagePull.*\na-fine .* 1\/1 ready/,
      ),
    );
    assert.match(
      await ok(world.fitout("release", "status", "b-broken")),
      /Cannot pull the image lab.invalid\/missing:1/,
    );

    const folder = join(world.env.FITOUT_HOME, "cache", "releases");
    const cache = join(folder, (await readdir(folder))[0]);
    assert.doesNotMatch(await readFile(cache, "utf8"), /open-sesame/);
    const chartOfFine = async () => (await list(world)).find(({ name }) => name === "a-fine").chart;
    await writeFile(cache, (await readFile(cache, "utf8")).replace('"hello"', '"from the cache"'));
    assert.equal(await chartOfFine(), "from the cache");
    await ok(world.kubectl("annotate", "secret", "sh.helm.release.v1.a-fine.v1", "touched=yes"));
    assert.equal(await chartOfFine(), "hello");
    await writeFile(cache, "{");
    assert.equal(await chartOfFine(), "hello");
  },
);

journey("status puts the cause first, and logs and an uninstall's preview know of a hook", async (world) => {
  await useLab(world);
  const migrate = hookJob("migrate", "pre-install", "echo cannot use {{ .Values.password }}; exit 4");
  const chart = await chartOf(world, "hooked", migrate, configMap({ name: "a" }), configMap({ name: "b" }));
  await fails(
    world.helm("install", "web", chart, "-n=shop", "--create-namespace", "--set=password=open-sesame"),
    /migrate/,
  );
  await fails(world.fitout("release", "status", "web"), /hint: Use -n shop\./);

  const release = (...args) => ok(world.fitout("release", ...args, "web", "-n=shop"));
  assert.match(await release("status"), /exited with code 4.*\nNot found +2 objects: ConfigMap\n$/s);
  assert.match(await release("logs"), /^\S+ \S+ +migrate-\w+\/main +cannot use •+\n$/);
  assert.deepEqual(pick(JSON.parse(await release("logs", "--json")), "container", "previous"), [
    { container: "main", previous: false },
  ]);
  assert.match(await release("uninstall", "--dry-run"), /keep +Job migrate +Helm leaves what a hook made/);
});

journey("a user sees each namespace that they may, and clusters compare side by side", async (world) => {
  const asAdmin = (...args) => ok(world.lab.kubectl(...args));
  await asAdmin("create", "serviceaccount", "viewer");
  world.defer(() => asAdmin("delete", "serviceaccount", "viewer"));
  for (const [namespace, version] of [
    ["blue", "1.9.0"],
    ["green", "1.9.0"],
    ["hidden", "1.10.0"],
  ]) {
    const chart = await writeChart(world, "echo", undefined, version);
    await ok(world.lab.helm("install", "web", chart, "-n", namespace, "--create-namespace"));
    if (namespace === "hidden") continue;
    await asAdmin("-n", namespace, "create", "role", "read", "--verb=get,list", "--resource=secrets");
    await asAdmin(
      "-n",
      namespace,
      "create",
      "rolebinding",
      "read",
      "--role=read",
      "--serviceaccount=default:viewer",
    );
  }
  const user = { token: (await asAdmin("create", "token", "viewer")).trim() };
  await useLab(world, { blue: { user, namespace: "blue" }, green: { user, namespace: "green" }, admin: {} });

  assert.deepEqual(pick(await list(world), "namespace"), [{ namespace: "blue" }, { namespace: "green" }]);
  const table = await ok(world.fitout("releases", "--compare=blue,admin"));
  assert.match(table, /web +echo +blue +green +1.9.0 \(behind\)\n/);
  assert.match(table, /web +echo +admin +hidden +1.10.0\n/);
});

journey("a diff of any two revisions, and drift with its author, show no secret", async (world) => {
  await useLab(world);
  const upgrade = (settings) =>
    ok(world.helm("upgrade", "--install", "web", world.chart, `--set=${settings}`));
  await upgrade("replicas=0,message=first,auth.password=first-secret");
  await upgrade("replicas=0,message=second,auth.password=first-secret");
  await upgrade("replicas=0,message=second,auth.password=third-secret");

  const diff = (...args) => ok(world.fitout("release", "diff", "web", ...args));
  assert.match(
    await diff("1", "3"),
    /update Values\n.*- message: first\n.*\+ message: second.*ConfigMap web/s,
  );
  assert.match(await diff(), /\+ +password: •+ \(changed\).*update Secret web/s);
  assert.doesNotMatch(await diff(), /-secret|message: first/);
  assert.match(await diff("--reveal"), /- +password: first-secret\n +\+ +password: third-secret/);
  await fails(world.fitout("release", "diff", "web", "7"), /at revision 7/);

  const drift = () => world.fitout("release", "drift", "web", "--exit-code");
  await ok(world.kubectl("rollout", "restart", "deployment/web"));
  assert.match((await drift()).stderr, /No drift in web. Objects compared: 4/);
  await edit(
    world,
    "deployment/web",
    "s|image: lab.invalid/busybox:1|image: lab.invalid/other:2|; /^ *readinessProbe:/,/timeoutSeconds/d",
  );
  await ok(world.kubectl("set", "env", "deployment/web", "API_TOKEN=typed-by-hand"));
  await ok(world.kubectl("patch", "secret/web", "-p", '{"stringData":{"password":"typed-by-hand"}}'));
  await ok(world.kubectl("delete", "service/web"));

  const { code, stdout } = await drift();
  assert.equal(code, 1);
  assert.match(
    stdout,
    /containers\[web\].image: changed by kubectl-edit.*\n +- \S+busybox:1\n +\+ \S+other:2/,
  );
  assert.match(stdout, /containers\[web\].readinessProbe: removed/);
  assert.match(stdout, /env\[API_TOKEN\]: added by kubectl-set/);
  assert.match(stdout, /data.password: changed by kubectl-patch/);
  assert.match(stdout, /Service web: deleted/);
  assert.doesNotMatch(stdout, new RegExp(`typed-by-hand|${btoa("typed-by-hand")}|third-secret`));

  const { stderr } = await world.fitout("release", "rollback", "web", "3", "--yes");
  assert.match(
    stderr,
    /overwrites changes made outside Helm: .*image of Deployment web \(set by kubectl-edit\)/,
  );
  assert.deepEqual((await drift()).stdout.match(/\S+: \w+ by/g), [
    "spec.template.spec.containers[web].env[API_TOKEN]: added by",
  ]);
  assert.equal((await statuses(world, "web")).at(-1), "deployed");
});

journey("a record that Flux keeps away from its objects is read, and not repaired", async (world) => {
  await useLab(world);
  await ok(world.helm("install", "web", world.chart, "-n=apart", "--create-namespace", "--set=replicas=0"));
  const { metadata, ...record } = await json(
    world.kubectl("get", "secret/sh.helm.release.v1.web.v1", "-n=apart", "-o=json"),
  );
  const input = JSON.stringify({ ...record, metadata: { name: metadata.name, labels: metadata.labels } });
  await ok(world.run("kubectl", ["create", "--field-manager=helm-controller", "-f", "-"], { input }));
  await ok(world.kubectl("delete", "secret", metadata.name, "-n=apart"));

  assert.match(await ok(world.fitout("releases")), /^web +default +1 +deployed \(Flux\) +0\/0 ready/m);
  await ok(world.fitout("release", "drift", "web", "--exit-code"));
  await fails(
    world.fitout("release", "uninstall", "web", "--yes"),
    /are in default and its objects in apart/,
  );
});

journey("what the server respells or drops is no drift", async (world) => {
  await useLab(world);
  const container = {
    resources: { limits: { cpu: 0.5, memory: "1024Mi" } },
    misplaced: { on: true },
    env: [],
  };
  const chart = await chartOf(
    world,
    "untidy",
    deployment("untidy", { container, hostNetwork: false, automountServiceAccountToken: false }),
  );
  await ok(world.run(HELM_3, ["install", "untidy", chart]));
  await ok(world.fitout("release", "drift", "untidy", "--exit-code"));
  const patch = '{"spec":{"template":{"spec":{"automountServiceAccountToken":null}}}}';
  await ok(world.kubectl("patch", "deployment/untidy", "-p", patch));
  assert.match(await ok(world.fitout("release", "drift", "untidy")), /automountServiceAccountToken: removed/);
});
