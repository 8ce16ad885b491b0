// Each cause that the connection check names, produced for real.

import assert from "node:assert/strict";
import { readFile, rm } from "node:fs/promises";
import { createServer, request } from "node:https";
import { join } from "node:path";
import { ACCOUNT, keysOf, roleArn } from "./support/clouds/aws.js";
import { pinned, startCluster, whoami } from "./support/clouds/index.js";
import { freePort, listen, proxiesTo, silentServer } from "./support/clouds/network.js";
import { labCa, labFile, labTls } from "./support/clouds/service.js";
import {
  AKS_ID,
  aks,
  aksKubeconfig,
  EKS_ARN,
  eks,
  gke,
  resource,
  writeState,
} from "./support/clouds/states.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";

const STEPS = ["credentials", "dns", "route", "tls", "authentication", "identity", "permissions", "nodes"];
const OPS = "ops@lab.invalid";

/** Demands that the check stops at this step, with this cause. Returns the failure. */
async function diagnosis(world, step, cause, ...args) {
  const { code, stdout, stderr } = await world.fitout("doctor", "--json", ...args);
  const checks = JSON.parse(stdout || assert.fail(stderr));
  const failure = checks.find((check) => !check.ok);
  assert.deepEqual([code, failure?.check], [1, step], stdout);
  assert.match(failure.message, cause);
  assert.ok(failure.hint);
  return failure;
}

async function healthy(world, ...args) {
  const checks = await json(world.fitout("doctor", "--json", ...args));
  assert.deepEqual(
    checks.slice(0, STEPS.length).map(({ check }) => check),
    STEPS,
  );
  return checks;
}

async function signInToAws(world) {
  const profiles = { default: "AKIDOPS", intern: "AKIDINTERN", elsewhere: "AKIDELSEWHERE" };
  await world.write(
    ".aws/credentials",
    Object.entries(profiles)
      .map(([name, id]) => `[${name}]\n${keysOf(id)}`)
      .join(""),
  );
}

function signInToGoogle(world, google, user = OPS) {
  return world.write(".config/gcloud/application_default_credentials.json", google.userFile(user));
}

async function clientCertificate(world, name, days) {
  const script = `openssl req -new -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key |
    openssl x509 -req -CA "$0" -CAkey "$1" -set_serial 1 -days ${days} -out ${name}.crt`;
  await ok(world.run("sh", ["-ec", script, labFile("ca.crt"), labFile("ca.key")]));
  const data = (ending) => readFile(join(world.home, `${name}.${ending}`), "base64");
  return { "client-certificate-data": await data("crt"), "client-key-data": await data("key") };
}

async function otherAuthority(world) {
  return btoa(
    await ok(
      world.run("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=old -keyout old.key".split(" ")),
    ),
  );
}

journey(
  "a 401 from EKS is explained from the caller, state and the cloud's access entries",
  async (world) => {
    const { aws, server } = await startCluster(world);
    await signInToAws(world);
    const entry = resource("aws_eks_access_entry", {
      cluster_name: "dock",
      principal_arn: roleArn("team/deploy"),
    });
    const module = await writeState(world, eks(server), entry);
    const connect = (identity) => ok(world.fitout("connect", module, "--use", "--identity", identity));

    await connect("default");
    assert.match((await healthy(world))[5].message, /You are .*user\/ops/);
    await connect("elsewhere");
    await diagnosis(
      world,
      "authentication",
      new RegExp(`user/guest, in the wrong account: the cluster is in ${ACCOUNT}`),
    );
    await connect("intern");
    const { terraform } = await diagnosis(
      world,
      "authentication",
      /user\/intern has no access entry\. It admits role\/deploy\./,
    );
    assert.match(terraform, /aws_eks_access_entry.*cluster_name {2}= "dock"/s);
    await ok(world.run("terraform", ["fmt", "-check", "-"], { input: `${terraform}\n` }));
    assert.match(
      (await world.fitout("doctor")).stdout,
      /FAILED +authentication .*\n\nhint: .*In Terraform:/s,
    );
    assert.equal(
      aws.count(({ path }) => path.startsWith("/clusters")),
      0,
    );

    const accessConfig = { authenticationMode: "API" };
    aws.cluster = {
      arn: EKS_ARN,
      status: "ACTIVE",
      endpoint: server,
      certificateAuthority: { data: labCa() },
      accessConfig,
    };
    aws.accessEntries = ["a", "b", "c"].map((name) => roleArn(name));
    await diagnosis(world, "authentication", /It admits role\/a, role\/b, role\/c\./, "--ask-cloud");

    await writeState(world, eks(server, { access_config: [{ authentication_mode: "CONFIG_MAP" }] }));
    assert.match((await diagnosis(world, "authentication", /is not in aws-auth/)).terraform, /userarn/);

    // The whole cloud lives twenty minutes later than this computer.
    aws.lead = 20 * 60_000;
    const front = createServer(labTls(), (incoming, outgoing) => {
      const { method, headers, url } = incoming;
      const passed = request(server + url, { method, headers, ca: atob(labCa()) }, (answer) => {
        const date = new Date(Date.now() + aws.lead).toUTCString();
        answer.pipe(outgoing.writeHead(answer.statusCode, { ...answer.headers, date }));
      });
      incoming.pipe(passed);
    });
    await writeState(world, eks(`https://127.0.0.1:${await listen(world, front)}`));
    await connect("default");
    // For ten seconds the API server remembers a token that it has accepted.
    await eventually(() => diagnosis(world, "authentication", /clock is 20 minutes behind/));
  },
);

journey("credentials that are missing, expired or without rights are named and mended", async (world) => {
  const { google, server } = await startCluster(world);
  await signInToGoogle(world, google);
  const vendor = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "gke-gcloud-auth-plugin" };
  const users = {
    legacy: await clientCertificate(world, "client", 1),
    vendor: { exec: vendor },
    pasted: { token: "ya29.expired" },
    expired: await clientCertificate(world, "old", -1),
    nobody: {},
  };
  await useLab(
    world,
    Object.fromEntries(Object.entries(users).map(([name, user]) => [name, { user, cluster: { server } }])),
  );

  // Nothing says yet that this is GKE, so it must not be sent a Google token.
  const unknown = await diagnosis(world, "permissions", /client may not list Secrets/, "--fix");
  assert.deepEqual(unknown.fixes, []);
  assert.match(unknown.hint, /If this is a GKE cluster/);
  await diagnosis(world, "credentials", /gke-gcloud-auth-plugin, is not installed/, "--context=vendor");
  await diagnosis(world, "authentication", /probably expired/, "--context=pasted");
  for (const name of ["vendor", "pasted"]) {
    await healthy(world, "--fix", `--context=${name}`);
    assert.equal(await whoami(world, `--context=${name}`), OPS);
  }
  await diagnosis(world, "credentials", /certificate of “old” expired on/, "--context=expired");
  await diagnosis(world, "authentication", /got no credentials/, "--context=nobody");

  const module = await writeState(world, gke(server));
  await ok(world.fitout("sources", "add", module));
  const legacy = await diagnosis(world, "permissions", /legacy client certificate.*has no role binding/);
  assert.doesNotMatch(JSON.stringify(legacy), /abac|legacy authori/i);
  await healthy(world, "--fix");
  assert.equal(await whoami(world), OPS);

  await ok(world.fitout("connect", module, "--use", "--auth=vendor", "--identity=a@b.c", "--role=ro@b.c"));
  assert.match((await diagnosis(world, "credentials", /not installed/)).hint, /a@b\.c, as ro@b\.c/);
  await world.fitout("doctor", "--fix");
  assert.equal(await pinned(world), "gke --account a@b.c --impersonate ro@b.c");

  await ok(world.fitout("connect", module, "--identity=application-default"));
  await rm(join(world.env.FITOUT_HOME, "bin"), { recursive: true });
  await diagnosis(world, "credentials", /plugin is missing/);
  await healthy(world, "--fix");

  await signInToGoogle(world, google, "guest@lab.invalid");
  const { terraform } = await diagnosis(world, "permissions", /guest@lab.invalid may not list Secrets/);
  assert.match(terraform, /member {2}= "user:guest@lab.invalid"/);
  google.expired.add("guest@lab.invalid");
  await ok(world.fitout("logout"));
  assert.deepEqual((await diagnosis(world, "credentials", /sign-in has expired/)).fixes[0], {
    fix: "sign-in",
  });
});

journey("a private or limited endpoint is reached by another, or through a proxy", async (world) => {
  const { google, server } = await startCluster(world);
  await Promise.all([signInToAws(world), signInToGoogle(world, google)]);
  const [silent, proxies] = await Promise.all([silentServer(world), proxiesTo(world, server)]);
  const connect = async (cluster) => ok(world.fitout("connect", await writeState(world, cluster), "--use"));

  const master_authorized_networks_config = [{ cidr_blocks: [{ cidr_block: "203.0.113.0/24" }] }];
  const private_cluster_config = [{ private_endpoint: new URL(server).host }];
  await connect(gke(silent, { master_authorized_networks_config, private_cluster_config }));
  const limited = await diagnosis(world, "route", /does not answer.*admits only 203\.0\.113\.0\/24/);
  assert.match(limited.terraform, /203\.0\.113\.0\/24.*YOUR_ADDRESS/s);
  await healthy(world, "--fix");
  assert.equal(await whoami(world), OPS);

  await connect(eks(silent, { vpc_config: [{ endpoint_public_access: false }] }));
  await diagnosis(world, "route", /Its endpoint is private/);
  // A cluster's own proxy is used whatever this says, as with kubectl.
  world.env.NO_PROXY = "127.0.0.1";
  for (const proxy of [proxies.socks, proxies.https, proxies.http]) {
    assert.doesNotMatch(await ok(world.fitout("proxy", proxy)), /p%40ss/);
    assert.doesNotMatch(JSON.stringify(await healthy(world)), /p%40ss/);
    assert.match(await whoami(world), /user\/ops/);
    await ok(world.helm("list"));
  }
  await ok(world.fitout("install", "hello", world.chart, "--yes"));
  await ok(world.fitout("proxy", proxies.http.replace("p%40ss", "wrong")));
  await diagnosis(world, "route", /proxy .* did not get through: .*authorization required/);
  await fails(world.fitout("proxy", "localhost:1080"), /not the address of a proxy/);
  await ok(world.fitout("proxy", "--off"));

  await connect(eks(`https://127.0.0.1:${await freePort()}`));
  await diagnosis(world, "route", /refuses connections on port/);
  await connect(eks("https://dock.invalid"));
  await diagnosis(world, "dns", /dock.invalid does not resolve/);
});

journey(
  "a re-created, rotated or stopped cluster is noticed, and the cloud fills state's gaps",
  async (world) => {
    const { aws, azure, google, server } = await startCluster(world);
    await Promise.all([signInToAws(world), signInToGoogle(world, google)]);
    Object.assign(world.env, {
      ARM_CLIENT_ID: "deployer",
      ARM_CLIENT_SECRET: "secret-of-deployer",
      ARM_TENANT_ID: "dock-tenant",
    });
    const connect = async (cluster, ...args) =>
      world.fitout("connect", await writeState(world, cluster), "--use", ...args);
    const outdated = eks(server, { certificate_authority: [{ data: await otherAuthority(world) }] });

    await ok(connect(outdated));
    await writeState(world, eks(server));
    await diagnosis(world, "tls", /not from the context's CA.*re-created/);
    await healthy(world, "--fix");

    await ok(world.fitout("undo"));
    await writeState(world, outdated);
    aws.cluster = {
      arn: EKS_ARN,
      status: "ACTIVE",
      endpoint: server,
      certificateAuthority: { data: labCa() },
    };
    aws.throttles = 1;
    await diagnosis(world, "tls", /Its cloud has another CA certificate/, "--ask-cloud");
    await diagnosis(world, "cloud", /State is stale/, "--ask-cloud", "--fix");
    await healthy(world);
    assert.match(
      (await connect(outdated, "--ask-cloud", "--identity", "elsewhere")).stderr,
      /for the account 444455556666/,
    );
    aws.cluster = undefined;
    await diagnosis(world, "cloud", /AWS has no cluster dock in eu-west-1/, "--ask-cloud");

    const withoutCa = gke(server, { master_auth: [] });
    await fails(connect(withoutCa), /Missing: CA certificate/, /--ask-cloud/);
    google.cluster = {
      status: "RUNNING",
      endpoint: new URL(server).host,
      masterAuth: { clusterCaCertificate: labCa() },
    };
    await ok(connect(withoutCa, "--ask-cloud"));
    assert.equal(await whoami(world), OPS);

    const type = "Microsoft.ContainerService/managedClusters@2025-10-01";
    const azapi = resource("azapi_resource", { type, name: "dock", id: AKS_ID, body: {}, output: {} });
    const admin = (await json(world.lab.kubectl("config", "view", "--raw", "-o=json"))).users[0].user;
    azure.cluster = {
      properties: { powerState: { code: "Running" } },
      kubeconfig: aksKubeconfig(server, { user: admin }),
    };
    await ok(connect(azapi, "--ask-cloud"));
    assert.equal(await whoami(world), "admin");

    const stopped = `https://127.0.0.1:${await freePort()}`;
    await ok(connect(aks(stopped)));
    assert.match(await pinned(world), /deployer/);
    azure.cluster = { properties: { powerState: { code: "Stopped" } }, kubeconfig: aksKubeconfig(stopped) };
    await diagnosis(world, "route", /Its cloud says that it is stopped/, "--ask-cloud");
  },
);

journey("a gateway's 401 is a refusal, whatever its body says", async (world) => {
  const gateway = createServer(labTls(), (_, response) => response.writeHead(401).end("{}"));
  const server = `https://127.0.0.1:${await listen(world, gateway)}`;
  await useLab(world, { gateway: { user: { token: "old" }, cluster: { server } } });
  await diagnosis(world, "authentication", /rejects the credentials/);
});

journey("a cluster with no Ready node is named", async (world) => {
  const { server, admin } = await startCluster(world, { empty: true });
  await useLab(world, { lab: { cluster: { server } } });
  await diagnosis(world, "nodes", /has no nodes/);

  const conditions = [{ type: "Ready", status: "False", message: "cni plugin not initialized" }];
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "new" }, status: { conditions } };
  await ok(admin("create", "-f", await world.write("node.json", JSON.stringify(node))));
  assert.match((await diagnosis(world, "nodes", /No node is Ready/)).detail, /new: cni plugin/);
});
