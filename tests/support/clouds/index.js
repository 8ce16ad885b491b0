// A managed cluster in the lab: a second, real API server that takes the tokens of three stand-in clouds.

import assert from "node:assert/strict";
import { chmod, mkdir, readdir, readFile, symlink } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { Bus } from "../bus.js";
import { eventually } from "../eventually.js";
import { json, ok } from "../process.js";
import { Aws } from "./aws.js";
import { AKS_SERVER, Azure } from "./azure.js";
import { GKE_AUDIENCE, Google } from "./google.js";
import { freePort } from "./network.js";
import { labFile } from "./service.js";

const VENDORS = [
  "aws",
  "aws-iam-authenticator",
  "az",
  "kubelogin",
  "gcloud",
  "gke-gcloud-auth-plugin",
  "xdg-open",
];

/** Points the world at the stand-ins, and takes the vendors' tools off its PATH. */
export async function startClouds(world) {
  const [aws, azure, google] = await Promise.all(
    [Aws, Azure, Google].map((Cloud) => new Cloud().listen(world)),
  );
  Object.assign(world.env, {
    PATH: await pathWithoutVendors(world),
    SSL_CERT_FILE: labFile("ca.crt"),
    AWS_ENDPOINT_URL: aws.url,
    AZURE_AUTHORITY_HOST: azure.url,
    ARM_RESOURCE_MANAGER_ENDPOINT: azure.url,
    CLOUDSDK_AUTH_TOKEN_HOST: `${google.url}/token`,
    GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT: `${google.url}/v1/`,
    GOOGLE_CONTAINER_CUSTOM_ENDPOINT: `${google.url}/v1/`,
    FITOUT_LOGIN_SHELL: "1",
  });
  await install(world, "xdg-open", 'cd; env > browser.env; echo "$1" > opening; mv opening opened');
  return { aws, azure, google };
}

/** Also starts the API server. It shares the lab's objects and node, unless it is to be `empty`. */
export async function startCluster(world, { empty = false } = {}) {
  const { aws, azure, google } = await startClouds(world);
  const certificateAuthority = await readFile(labFile("ca.crt"), "utf8");
  const trust = ({ url }, audience) => ({
    issuer: { url, certificateAuthority, audiences: [audience] },
    claimMappings: { username: { claim: "sub", prefix: "" }, groups: { claim: "groups", prefix: "" } },
  });
  const save = (name, content) => world.write(join(world.root, name), JSON.stringify(content));
  const port = await freePort();
  const flags = {
    "authentication-config": await save("issuers.json", {
      apiVersion: "apiserver.config.k8s.io/v1",
      kind: "AuthenticationConfiguration",
      jwt: [trust(azure, AKS_SERVER), trust(google, GKE_AUDIENCE)],
    }),
    "authentication-token-webhook-config-file": await save("webhook.json", {
      "current-context": "eks",
      contexts: [{ name: "eks", context: { cluster: "eks" } }],
      clusters: [
        {
          name: "eks",
          cluster: { server: `${aws.url}/webhook`, "certificate-authority": labFile("ca.crt") },
        },
      ],
    }),
    "authentication-token-webhook-cache-ttl": "0s",
    "authorization-mode": "RBAC",
    "etcd-servers": "http://127.0.0.1:2379",
    "etcd-prefix": empty ? `/empty-${port}` : "/registry",
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.96.0.0/16",
    "tls-cert-file": labFile("server.crt"),
    "tls-private-key-file": labFile("server.key"),
    "client-ca-file": labFile("ca.crt"),
    "service-account-issuer": "https://lab.invalid",
    "service-account-key-file": labFile("tokens.key"),
    "service-account-signing-key-file": labFile("tokens.key"),
  };
  const daemon = world.start(
    "kube-apiserver",
    Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
  );
  const server = `https://127.0.0.1:${port}`;
  const admin = (...args) => world.lab.kubectl(`--server=${server}`, ...args);
  const isReady = async () =>
    assert.equal((await admin("get", "--raw=/readyz")).code, 0, daemon.stderr.slice(-1500));
  await eventually(isReady, { timeout: 120_000, interval: 500 });
  // The server learns of its issuers in the background, and refuses their tokens until then.
  await eventually(() =>
    [azure, google].every((issuer) => issuer.count(({ path }) => path.includes("openid"))),
  );
  return { aws, azure, google, server, admin };
}

async function pathWithoutVendors(world) {
  const [folder, seen] = [join(world.root, "bin"), new Set(VENDORS)];
  await mkdir(folder);
  for (const from of world.env.PATH.split(delimiter)) {
    const names = (await readdir(from).catch(() => [])).filter((name) => !seen.has(name) && seen.add(name));
    await Promise.all(names.map((name) => symlink(join(from, name), join(folder, name))));
  }
  return folder;
}

/** Puts a shell script on the world's PATH, in place of a vendor's tool. */
export async function install(world, name, script) {
  assert.ok(VENDORS.includes(name));
  await chmod(await world.write(join(world.root, "bin", name), `#!/bin/sh\n${script}\n`), 0o755);
}

/** A Secret Service, on the desktop's bus if there is one. */
export async function startKeychain(world, desktop) {
  const bus = desktop?.bus ?? (await Bus.start(world));
  world.env.DBUS_SESSION_BUS_ADDRESS = bus.address;
  const env = { XDG_DATA_HOME: join(world.root, "keyrings"), XDG_RUNTIME_DIR: world.root };
  world.start("gnome-keyring-daemon", ["--foreground", "--components=secrets", "--unlock"], {
    env,
    input: "lab",
  });
  await eventually(async () => (await bus.names()).includes("org.freedesktop.secrets"));
}

/** Who the server takes kubectl to be. */
export async function whoami(world, ...args) {
  return (await json(world.kubectl("auth", "whoami", "-o=json", ...args))).status.userInfo.username;
}

/** The words after `fitout token` in the current context. */
export async function pinned(world) {
  const { users } = await json(world.kubectl("config", "view", "--minify", "-o=json"));
  return users[0].user.exec.args.slice(1).join(" ");
}

/** Starts `fitout login`, and returns it with the address that it asks to have opened. */
export async function startLogin(world, ...args) {
  const login = world.start("fitout", ["login", ...args]);
  const url = await eventually(() => login.stderr.match(/open (\S+)\n/)?.[1] ?? assert.fail(login.stderr));
  return { login, url };
}

/** The files below the home folder that hold this text. */
export async function filesWith(world, text) {
  const { stdout } = await world.run("grep", ["-rlF", "--exclude-dir=bin", text, world.home]);
  return stdout.split("\n").filter(Boolean);
}

/** Installs the example chart with real Helm, and lists it with Helm and Fitout. */
export async function useHelm(world) {
  await ok(world.helm("install", "hello", world.chart));
  assert.match(await ok(world.helm("list")), /hello.*deployed/);
  assert.equal((await json(world.fitout("releases", "--json")))[0].name, "hello");
}
