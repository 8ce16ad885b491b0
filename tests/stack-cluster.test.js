import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:https";
import { join } from "node:path";
import { chartOf, claim, deployment, object } from "./support/charts.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { inWorkspace, revisions, STACK, writeStack } from "./support/stacks.js";

const fitout = (world, ...args) => inWorkspace(world, args).ended;
const service = (name, spec, metadata) => object("v1", "Service", { name, ...metadata }, { spec });
const balancer = (name, metadata) => service(name, { type: "LoadBalancer", ports: [{ port: 80 }] }, metadata);

journey("a step waits until the webhook that it needs answers", async (world) => {
  // The lab's one image has no TLS server, so the pod passes connections on to one out here.
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(world.home, name));
  await ok(
    world.run("openssl", [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      "/CN=guard",
      "-keyout",
      key,
      "-out",
      cert,
    ]),
  );
  const server = createServer({ key: await readFile(key), cert: await readFile(cert) }, (_, response) =>
    response.end(),
  );
  world.defer(() => server.close().closeAllConnections());
  world.defer(() => world.lab.kubectl("delete", "validatingwebhookconfiguration", "guard"));

  const clientConfig = {
    service: { name: "guard", namespace: "marine" },
    caBundle: (await readFile(cert)).toString("base64"),
  };
  const webhooks = [
    { name: "guard.test.invalid", clientConfig, sideEffects: "None", admissionReviewVersions: ["v1"] },
  ];
  await chartOf(
    world,
    "guard",
    deployment("guard", {
      script: "nc -ll -p 8443 -e nc $(ip route | awk '/src/ {print $1}' | sed 's,0/24,1,') 18443",
    }),
    service("guard", { selector: { app: "guard" }, ports: [{ port: 443, targetPort: 8443 }] }),
    object(
      "admissionregistration.k8s.io/v1",
      "ValidatingWebhookConfiguration",
      { name: "guard" },
      { webhooks },
    ),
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
    world.defer(() => world.lab.kubectl("delete", "pv", "--all", "--wait=false"));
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
    const { items } = await json(world.lab.kubectl("get", "pv", "-o=json"));
    assert.deepEqual(
      items.map(({ metadata, status }) => `${metadata.name} ${status.phase}`),
      ["data Bound"],
    );
  },
);
