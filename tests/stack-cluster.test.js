import assert from "node:assert/strict";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { chartOf, claim, configMap, deployment, object } from "./support/charts.js";
import { freePort } from "./support/clouds/network.js";
import { labCa, labTls } from "./support/clouds/service.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { fitout, inWorkspace, revisions, STACK, writeStack } from "./support/stacks.js";

const service = (name, spec, metadata) => object("v1", "Service", { name, ...metadata }, { spec });
const balancer = (name, metadata) => service(name, { type: "LoadBalancer", ports: [{ port: 80 }] }, metadata);

const guard = (clientConfig, more) => {
  const webhook = {
    name: "guard.test.invalid",
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
    ...more,
  };
  const webhooks = [{ ...webhook, clientConfig: { ...clientConfig, caBundle: labCa() } }];
  return object(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    { name: "guard" },
    { webhooks },
  );
};

/** Allows everything, once it listens. */
function webhookServer(world) {
  const server = createServer(labTls(), async (incoming, outgoing) => {
    const { request, ...review } = JSON.parse((await text(incoming)) || "{}");
    outgoing.setHeader("content-type", "application/json");
    outgoing.end(JSON.stringify({ ...review, response: { uid: request?.uid, allowed: true } }));
  });
  world.defer(() => server.close().closeAllConnections());
  world.defer(() => world.lab.kubectl("delete", "validatingwebhookconfiguration", "guard"));
  return server;
}

journey("a step waits until the webhook that it needs answers", async (world) => {
  // The lab's one image has no TLS server, so the pod passes connections on to one out here.
  const server = webhookServer(world);
  await chartOf(
    world,
    "guard",
    deployment("guard", {
      script: "nc -ll -p 8443 -e nc $(ip route | awk '/src/ {print $1}' | sed 's,0/24,1,') 18443",
    }),
    service("guard", { selector: { app: "guard" }, ports: [{ port: 443, targetPort: 8443 }] }),
    guard({ service: { name: "guard", namespace: "marine" } }),
  );
  const stack = `version: 1
releases:
  - {name: guard, namespace: marine, chart: ../charts/guard-1.0.0}
  - {name: echo, namespace: shop, chart: ../charts/echo-1.0.0, needs: guard}
`;
  await writeStack(world, { stack });
  await world.apply();

  const applying = inWorkspace(world, ["apply", "--yes"]);
  await eventually(() => assert.match(applying.stderr, /guard.test.invalid does not answer/));
  assert.deepEqual(await revisions(world), { guard: "1 deployed" });
  server.listen(18443);
  assert.match(await ok(applying.ended), /2 installed/);
});

journey("a step is tried again while a webhook that it does not know of is down", async (world) => {
  const [server, port] = [webhookServer(world), await freePort()];
  const rules = [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["CREATE"] }];
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": "shop" } };
  const webhook = guard({ url: `https://127.0.0.1:${port}` }, { rules, namespaceSelector });
  await ok(world.lab.kubectl("create", "namespace", "shop"));
  await ok(world.lab.kubectl("apply", "-f", await world.write("guard.json", webhook)));
  await eventually(() =>
    fails(
      world.lab.kubectl("create", "configmap", "probe", "-n=shop", "--dry-run=server"),
      /failed calling webhook/,
    ),
  );
  const stack = `version: 1
releases: [{name: echo, namespace: shop, chart: ../charts/echo-1.0.0}]
manifests: [{name: marker, namespace: shop, file: marker.yaml}]
`;
  await writeStack(world, { stack });
  await world.write("infra/marker.yaml", configMap({ name: "marker" }));
  await world.apply();

  const applying = inWorkspace(world, ["apply", "--yes"]);
  for (const step of ["echo", "marker"]) {
    await eventually(() => assert.match(applying.stderr, new RegExp(`${step}: A webhook did not answer`)));
  }
  server.listen(port, "127.0.0.1");
  assert.match(await ok(applying.ended), /2 installed/);
  await ok(world.lab.kubectl("get", "configmaps", "echo", "marker", "-n=shop"));
});

journey("apply and teardown draw a bar on a terminal, and nowhere else", async (world) => {
  await writeStack(world);
  await world.apply();
  const options = { cwd: world.workspace, env: { TERM: "xterm" } };
  const onTerminal = (command) =>
    ok(world.run("script", ["-qec", `fitout ${command} --yes`, "/dev/null"], options));
  assert.match(await onTerminal("apply"), /buoys: installing.*░ +[0-3]\/4 steps.*4 installed/s);
  assert.match(await onTerminal("teardown"), /shop: removing.*░ +[0-3]\/4 steps.*4 removed/s);
  assert.doesNotMatch((await fitout(world, "teardown", "--yes")).stderr, /\/4 steps/);
});

journey(
  "a teardown waits for load balancers, goes in reverse, and deletes only the volumes asked for",
  async (world) => {
    const kubectl = (...args) => ok(world.lab.kubectl(...args));
    const create = async (text) => kubectl("apply", "-f", await world.write("object.json", text));
    const patch = (name, content, ...flags) =>
      kubectl(
        "patch",
        `service/${name}`,
        "-n=marine",
        "--type=merge",
        "-p",
        JSON.stringify(content),
        ...flags,
      );
    world.defer(() => world.lab.kubectl("delete", "pv", "data", "scratch", "--wait=false"));
    for (const name of ["data", "scratch"]) {
      const spec = {
        storageClassName: name,
        capacity: { storage: "1Mi" },
        accessModes: ["ReadWriteOnce"],
        persistentVolumeReclaimPolicy: "Delete",
        hostPath: { path: `/tmp/fitout-absent-${name}` },
      };
      await create(object("v1", "PersistentVolume", { name }, { spec }));
    }
    const operator = {
      "templates/balancer.yaml": balancer("front", { finalizers: ["test.invalid/cloud"] }),
      "templates/claims.yaml": [claim("data", "data"), claim("scratch", "scratch")].join("\n---\n"),
    };
    await writeStack(world, { operator, stack: `${STACK}timeout: 40s\n` });
    await world.apply();
    const applying = inWorkspace(world, ["apply", "--yes"]);
    // This plays the cloud's controller.
    await eventually(() =>
      patch(
        "front",
        { status: { loadBalancer: { ingress: [{ ip: "192.0.2.7" }] } } },
        "--subresource=status",
      ),
    );
    await ok(applying.ended);
    await ok(world.lab.kubectl("wait", "pvc", "--all", "-n=marine", "--for=jsonpath={.status.phase}=Bound"));
    await create(balancer("stray", { namespace: "marine" }));

    const listed = await ok(fitout(world, "teardown", "--dry-run"));
    assert.match(
      listed,
      /remove +shop.*\nremove +marker.*\n +note: Buoy marker is deleted.\nremove +echo.*\nremove +buoys/,
    );
    assert.match(listed, /delete +service\/marine\/front +load balancer +of buoys +192.0.2.7/);
    assert.match(
      listed,
      /keep +service\/marine\/stray.*not the stack's\nkeep +pvc\/marine\/data +volume +of buoys +1Mi/,
    );
    await fails(fitout(world, "teardown"), /Add --yes/);

    const removing = inWorkspace(world, ["teardown", "--yes", "--delete=pvc/marine/scratch"]);
    await eventually(() =>
      assert.match(removing.stderr, /Service front is still held by test.invalid\/cloud/),
    );
    assert.deepEqual(Object.keys(await revisions(world)), ["buoys", "echo", "shop"]);
    await patch("front", { metadata: { finalizers: null } });
    assert.match(
      await ok(removing.ended),
      /4 removed.\n\nThese would outlive.*\n.*stray.*\n.*pvc\/marine\/data.*\n$/,
    );
    assert.deepEqual(await revisions(world), {});
    const { items } = await json(
      world.lab.kubectl("get", "pv", "data", "scratch", "--ignore-not-found", "-o=json"),
    );
    assert.deepEqual(
      items.map(
        ({ metadata, spec, status }) =>
          `${metadata.name} ${status.phase} ${spec.persistentVolumeReclaimPolicy}`,
      ),
      ["data Bound Retain"],
    );
  },
);
