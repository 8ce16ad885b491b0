// An install names what it waits for long before Helm's five minutes are up.

import assert from "node:assert/strict";
import { chartOf, claim, deployment, hookJob, object } from "./support/charts.js";
import { eventually, fails, journey, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";

const balancer = object(
  "v1",
  "Service",
  { name: "front" },
  { spec: { type: "LoadBalancer", selector: { app: "web" }, ports: [{ port: 80 }] } },
);

journey("each kind of stall is named while Helm still waits", async (world) => {
  await useLab(world);
  const chart = await chartOf(
    world,
    "stuck",
    deployment("pull", { container: { image: "lab.invalid/absent:1" } }),
    deployment("crash", { script: "echo cannot log in with {{ .Values.password }}; exit 3" }),
    deployment("homeless", { nodeSelector: { disk: "none" } }),
    claim("data", "absent"),
    balancer,
  );
  const values = await world.write("values.yaml", "password: hunter2-hunter2");
  const running = world.start("fitout", ["install", "stuck", chart, "-n=shop", "--yes", "-f", values]);

  for (const stall of [
    /stalled: Deployment pull: .*(ErrImagePull|ImagePullBackOff).*absent/,
    /stalled: Deployment crash: .*code 3.*Last log line: cannot log in with ••••••••/,
    /(stalled|waiting): Deployment homeless: .*didn't match Pod's node affinity/,
    /stalled: PersistentVolumeClaim data: .*"absent" not found/,
    /waiting: Service front: .*load balancer/i,
  ]) {
    await eventually(() => assert.match(running.stderr, stall), { timeout: 60_000 });
  }
  assert.equal(running.code, undefined);
  const stderr = await fails(running.stop("SIGINT"), /Revision 1 is recorded as failed/);
  assert.doesNotMatch(stderr, /hunter2/);
});

journey(
  "a failed hook is named with its last log line, and the next review knows what never ran",
  async (world) => {
    await useLab(world);
    const chart = await chartOf(
      world,
      "db",
      hookJob("migrate", "pre-install", "echo no such table; exit 1"),
      deployment("db"),
    );
    await fails(
      world.fitout("install", "db", chart, "-n=shop", "--yes"),
      /stalled: Hook Job migrate: .*no such table/,
      /A hook of the chart failed/,
    );

    const again = await ok(world.fitout("install", "db", chart, "-n=shop", "--dry-run"));
    assert.match(again, /create +Deployment db.*does not run its hook Job migrate again/s);
  },
);

journey("success says how to reach the service, and that a load balancer has yet to come", async (world) => {
  await useLab(world);
  const chart = await chartOf(world, "web", balancer);
  const install = () => world.fitout("install", "web", chart, "-n=shop", "--yes");
  const { stdout, stderr } = await install();
  assert.match(stderr, /waiting: Service front/);
  assert.match(
    stdout,
    /Service front +kubectl --context=lab --namespace=shop port-forward service\/front 8080:80/,
  );

  const status = JSON.stringify({ status: { loadBalancer: { ingress: [{ hostname: "front.invalid" }] } } });
  await ok(world.kubectl("patch", "service/front", "-n=shop", "--subresource=status", "-p", status));
  assert.match(await ok(install()), /Service front +http:\/\/front\.invalid\n/);
});

journey("a release that Fitout is still installing is not recovered from under it", async (world) => {
  await useLab(world);
  const chart = await chartOf(world, "slow", deployment("slow", { nodeSelector: { no: "node" } }));
  const install = world.start("fitout", ["install", "slow", chart, "--yes"]);
  await eventually(() => assert.match(install.stderr, /Waiting up to/));
  const { code, stderr } = await world.fitout("release", "recover", "slow", "--yes");
  assert.deepEqual([code, /already being changed/.test(stderr)], [1, true], stderr);
  await install.stop("SIGINT");
});
