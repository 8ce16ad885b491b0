// After a failed revision, a preview compares with what the cluster has, whichever revision put it there.

import assert from "node:assert/strict";
import { configMap, deployment, hookJob, writeChart } from "./support/charts.js";
import { fails, journey, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";
import { fitout, writeStack } from "./support/stacks.js";

const only = (condition, object) => `{{ if ${condition} }}\n${object}\n{{ end }}`;
// Without a probe, a pod that crashes is ready for a moment, which may be when Helm looks.
const readinessProbe = { exec: { command: ["test", "{{ .Values.run }}", "!=", "exit 3"] }, periodSeconds: 1 };
const FILES = {
  "values.yaml": "run: sleep 600\nmigrate: ''\n",
  "templates/NOTES.txt": "\x1b[31mMind\x1b[0m the gap",
  "templates/web.yaml": deployment("web", { script: "{{ .Values.run }}", container: { readinessProbe } }),
  "templates/same.yaml": configMap({ name: "same" }),
  "templates/extra.yaml": only(".Values.extra", configMap({ name: "extra" })),
  "templates/old.yaml": only("not .Values.extra", configMap({ name: "old" })),
  "templates/hook.yaml": only(".Values.migrate", hookJob("migrate", "pre-upgrade", "{{ .Values.migrate }}")),
};

async function installGood(world) {
  await useLab(world);
  const chart = await writeChart(world, "web", FILES);
  const install = async (values, ...args) =>
    world.fitout("install", "web", chart, "-n=shop", "-f", await world.write("c.yaml", values), ...args);
  assert.match(await ok(install("{}", "--yes")), /^Mind the gap/m);
  return {
    install,
    review: (values) => ok(install(values, "--dry-run")),
    rollback: () => ok(world.fitout("release", "rollback", "web", "-n=shop", "--dry-run")),
  };
}

journey("after a crash loop, a preview starts from the objects that it applied", async (world) => {
  const { install, review, rollback } = await installGood(world);
  const bad = "{run: exit 3, extra: true}";
  await fails(
    install(bad, "--yes", "--timeout=12s"),
    /error: The release did not become ready\. Deployment web: .*code 3.*\n +\| Helm: .*not ready/,
  );

  const undone = await review("{}");
  assert.match(undone, /update +Deployment web.*\n +-[^\n]*"-c","exit 3.*\n +\+.*sleep 600/s);
  assert.match(undone, /create +ConfigMap old.*1 unchanged.*only a failed revision had: ConfigMap extra/s);
  assert.doesNotMatch(undone, /delete +ConfigMap/);
  assert.match(undone, /As Helm would: .*--values=.*c\.yaml/);
  assert.match(await review(bad), /\n\n +3 unchanged/);

  // The latest revision has the good command, but never applied it.
  await fails(install("migrate: exit 1", "--yes"), /A hook of the chart failed/);
  assert.match(await review("{}"), /update +Deployment web.*\n +-[^\n]*"-c","exit 3/s);
  assert.match(await rollback(), /Deployment web.*\n +-[^\n]*"-c","exit 3/s);
});

journey("after a failed hook, a preview starts from the objects that were there before", async (world) => {
  const { install, review, rollback } = await installGood(world);
  await fails(
    install("{run: sleep 700, extra: true, migrate: exit 1}", "--yes"),
    /A hook of the chart failed/,
  );

  assert.match(
    await review("{run: sleep 700, extra: true}"),
    /delete +ConfigMap old.*update +Deployment web.*\n +-[^\n]*"-c","sleep 600.*create +ConfigMap extra.*1 unchanged/s,
  );
  const undone = await review("{}");
  assert.match(undone, /\n\n +3 unchanged/);
  assert.doesNotMatch(undone, /only a failed revision/);
  assert.doesNotMatch(await rollback(), /Deployment web|ConfigMap old/);
});

journey("a stack's plan undoes a failed upgrade that Helm patched on the client", async (world) => {
  const chart = await writeChart(world, "web", {
    "templates/web.yaml": deployment("web", { script: "sleep 600" }).replace(
      '"containers"',
      '{{ if .Values.stuck }}"nodeSelector":{"no":"node"},{{ end }}"containers"',
    ),
  });
  await writeStack(world, {
    stack: "version: 1\nreleases: [{name: web, namespace: shop, chart: ../charts/web-1.0.0}]\n",
  });
  await world.apply();
  const helm = (...args) => world.lab.helm(...args, "web", chart, "-n=shop", "--server-side=false");
  await ok(helm("install", "--create-namespace"));
  await fails(helm("upgrade", "--set=stuck=true", "--wait", "--timeout=2s"), /UPGRADE FAILED/);
  assert.match(await ok(fitout(world, "plan")), /update +Deployment web/);
});
