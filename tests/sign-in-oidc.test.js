// Signing in to AKS and GKE, with a real API server that checks each token against its issuer.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect as dial } from "node:net";
import { join } from "node:path";
import { TENANT } from "./support/clouds/azure.js";
import { ROBOT } from "./support/clouds/google.js";
import {
  filesWith,
  install,
  pinned,
  startClouds,
  startCluster,
  startKeychain,
  startLogin,
  useHelm,
  whoami,
} from "./support/clouds/index.js";
import { browse, claimsOf } from "./support/clouds/service.js";
import { aks, aksKubeconfig, gke, writeState } from "./support/clouds/states.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { read } from "./support/kubeconfigs.js";
import { serve } from "./support/repository.js";

const [OPS, GUEST] = ["ops@lab.invalid", "guest@lab.invalid"];
const GCLOUD = ".config/gcloud";

const grants = (cloud, type) => cloud.count(({ fields }) => fields.grant_type === type);
const holder = async (running) => claimsOf((await json(running)).status.token).sub;

journey("kubectl and Helm reach AKS as a service principal, or through az", async (world) => {
  const { azure, server } = await startCluster(world);
  const module = await writeState(world, aks(server));
  Object.assign(world.env, { ARM_CLIENT_ID: "deployer", ARM_CLIENT_SECRET: "secret-of-deployer" });
  await ok(world.fitout("connect", module, "--use"));
  assert.match(await pinned(world), /--login service-principal .*--client-id deployer/);

  azure.throttles = 1;
  assert.equal(await whoami(world), "deployer");
  await useHelm(world);
  assert.equal(grants(azure, "client_credentials"), 2);
  assert.deepEqual(await filesWith(world, "secret-of-deployer"), []);
  const { status } = await json(world.fitout("token", "aks", "--tenant-id", "elsewhere"));
  await fails(world.kubectl("get", "nodes", `--token=${status.token}`), /You must be logged in/);

  world.env.ARM_CLIENT_SECRET = "wrong";
  await fails(world.kubectl("get", "nodes"), /Entra refused the service principal deployer: AADSTS0/);
  Object.assign(world.env, { ARM_CLIENT_ID: "other", ARM_CLIENT_SECRET: "secret-of-other" });
  await fails(world.kubectl("get", "nodes"), /no secret for the service principal deployer/);
  const federated = {
    AZURE_CLIENT_ID: "deployer",
    AZURE_FEDERATED_TOKEN_FILE: await world.write("oidc", "secret-of-deployer"),
  };
  assert.match(await ok(world.run("kubectl", ["get", "nodes"], { env: federated })), /Ready/);

  delete world.env.ARM_CLIENT_ID;
  await world.write("az-dock-sub", azure.printedByAz(OPS));
  await world.write("az-own", azure.printedByAz(GUEST));
  await install(
    world,
    "az",
    `cd; case "$*" in *dock-sub*) cat az-dock-sub;; *) cat "az-$(cat az-active)";; esac`,
  );
  const activate = async (active) => {
    const subscription = (id, name) => ({ id, tenantId: TENANT, user: { name }, isDefault: id === active });
    const subscriptions = [subscription("own", GUEST), subscription("dock-sub", OPS)];
    await world.write(".azure/azureProfile.json", `\ufeff${JSON.stringify({ subscriptions })}`);
    await world.write("az-active", active);
  };
  await activate("own");
  await ok(world.fitout("contexts", "remove", "dock"));
  await ok(world.fitout("connect", module, "--use"));
  assert.equal(await whoami(world), OPS);
  assert.equal(await holder(world.fitout("token", "aks")), GUEST);
  await activate("dock-sub");
  assert.equal(await holder(world.fitout("token", "aks")), OPS);

  await ok(world.fitout("logout"));
  await install(world, "az", `echo '{"accessToken": "old", "tokenType": "Bearer"}'`);
  await fails(world.kubectl("get", "nodes"), /Azure CLI 2\.54\.0 or newer/);
});

journey("a cluster in a sovereign cloud is signed in to, and asked about, in that cloud", async (world) => {
  const { azure, server } = await startCluster(world);
  Object.assign(world.env, { ARM_CLIENT_ID: "deployer", ARM_CLIENT_SECRET: "secret-of-deployer" });
  for (const [cloud, manager] of Object.entries({
    AzureUSGovernmentCloud: "https://management.usgovcloudapi.net",
    AzureChinaCloud: "https://management.chinacloudapi.cn",
  })) {
    const kubeconfig = aksKubeconfig(server, { cloud });
    Object.assign(azure, { manager, cluster: { properties: {}, kubeconfig } });
    const module = await writeState(world, aks(server, { kube_config_raw: kubeconfig }));
    await ok(world.fitout("connect", module, "--use", "--ask-cloud"));
    assert.ok((await pinned(world)).endsWith(`--environment ${cloud}`));
    assert.equal(await whoami(world), "deployer");
    assert.match(await ok(world.fitout("doctor", "--ask-cloud")), /The cluster is running/);
    assert.match(
      await ok(world.fitout("kubeconfig", module, "--auth=vendor", "--identity=browser")),
      RegExp(cloud),
    );
    await ok(world.fitout("contexts", "remove", "dock"));
  }
});

journey("Fitout's own Entra sign-in renews itself only through a keychain", async (world) => {
  const { azure, server } = await startCluster(world);
  const module = await writeState(world, aks(server));
  await ok(world.fitout("connect", module, "--use"));
  assert.match(await pinned(world), /--login browser --tenant-id dock-tenant --client-id dock-client/);
  await fails(world.kubectl("get", "nodes"), /not signed in to Entra/, /fitout login aks/);

  const inBrowser = await startLogin(world, "--no-browser");
  const { port } = new URL(new URL(inBrowser.url).searchParams.get("redirect_uri"));
  const idle = dial(port, "127.0.0.1").on("error", () => {});
  await once(idle, "connect");
  assert.equal((await fetch(`http://127.0.0.1:${port}/?code=other&state=other`)).status, 400);
  assert.equal(await browse(inBrowser.url), 200);
  assert.match((await inBrowser.login.ended).stderr, /keychain is not available/);
  idle.destroy();
  assert.equal(await whoami(world), OPS);
  assert.deepEqual(await filesWith(world, "long-lived"), []);

  await startKeychain(world);
  await ok(world.fitout("connect", module, "--identity", "device-code"));
  [azure.user, azure.lifetime] = [GUEST, 0];
  const { login, url } = await startLogin(world);
  await eventually(() => azure.count(({ fields }) => fields.device_code) > 0);
  await browse(url);
  await ok(login.ended);
  assert.match(login.stderr, /ABCD1234\n$/);
  azure.lifetime = 3600;
  assert.deepEqual(await Promise.all([whoami(world), whoami(world), whoami(world)]), [GUEST, GUEST, GUEST]);
  assert.equal(grants(azure, "refresh_token"), 1);
  assert.deepEqual(await filesWith(world, "long-lived"), []);

  await ok(world.fitout("logout", "--all"));
  await fails(world.kubectl("get", "nodes"), /not signed in to Entra/);
});

journey("kubectl and Helm reach GKE with each kind of Google credentials", async (world) => {
  const { google, server } = await startCluster(world);
  const master_auth = [{ ...gke(server).instances[0].attributes.master_auth[0], client_key: btoa("legacy") }];
  const module = await writeState(world, gke(server, { master_auth }));
  const connect = (...args) => ok(world.fitout("connect", module, "--use", ...args));
  const activate = (user) =>
    world.write(`${GCLOUD}/configurations/config_default`, `[core]\naccount = ${user}\n`);

  await connect();
  await fails(world.kubectl("get", "nodes"), /no Google credentials/, /fitout login gke/);
  await fails(world.fitout("login"), /takes gcloud, which is not on PATH/);
  await world.write(`signed-in/legacy_credentials/${OPS}/adc.json`, google.userFile(OPS));
  await world.write("signed-in/configurations/config_default", `[core]\naccount = ${OPS}\n`);
  await install(world, "gcloud", `cd; echo "$*" >> gcloud.log; mkdir -p .config; cp -r signed-in ${GCLOUD}`);
  await ok(world.fitout("login"));
  assert.equal(await whoami(world), OPS);
  await useHelm(world);
  assert.equal(grants(google, "refresh_token"), 1);
  assert.equal(await read(join(world.home, "gcloud.log")), "auth login\n");

  await world.write(`${GCLOUD}/legacy_credentials/${GUEST}/adc.json`, google.userFile(GUEST));
  await activate(GUEST);
  await fails(world.kubectl("get", "nodes"), /User "guest@lab.invalid" cannot list/);
  await connect("--identity", OPS, "--impersonate", ROBOT);
  assert.equal(await whoami(world), ROBOT);
  await fails(
    world.fitout("token", "gke", "--impersonate", ROBOT),
    /Permission denied/,
    /serviceAccountTokenCreator/,
  );

  const token = (env) => holder(world.run("fitout", ["token", "gke"], { env }));
  assert.equal(await token({ GOOGLE_CREDENTIALS: google.keyFile() }), ROBOT);
  assert.equal(await token({ GOOGLE_OAUTH_ACCESS_TOKEN: google.token("given", "gke") }), "given");
  await fails(
    world.run("fitout", ["token", "gke"], { env: { GOOGLE_CREDENTIALS: '{"type": "external_account"}' } }),
    /external_account/,
  );
  await fails(
    world.kubectl("get", "nodes", `--token=${google.token(OPS, "another audience")}`),
    /You must be logged in/,
  );

  await ok(world.fitout("contexts", "remove", "dock"));
  await world.write("dock/key.json", google.keyFile());
  await world.write("dock/main.tf", 'provider "google" { credentials = "key.json" }\n');
  await fails(world.fitout("connect", module), /Read the file .*key\.json/, /--approve/);
  await connect("--approve");
  assert.equal(await whoami(world), ROBOT);

  await world.write(`${GCLOUD}/application_default_credentials.json`, google.userFile("brief@lab.invalid"));
  await connect("--identity", "application-default");
  [google.lifetime, google.throttles] = [0, 2];
  await ok(world.fitout("token", "gke", "--credentials", "application-default"));
  google.expired.add("brief@lab.invalid");
  await fails(world.kubectl("get", "nodes"), /Google sign-in has expired \(invalid_rapt\)/);
});

journey(
  "a state bucket is asked with the same identities: impersonated, or signed in by Fitout",
  async (world) => {
    const { google } = await startClouds(world);
    await startKeychain(world);
    const callers = [];
    const storage = await serve(world, ({ headers }, response) => {
      callers.push(claimsOf(headers.authorization));
      response.writeHead(403).end();
    });
    const ask = async (type, config) => {
      await world.write(
        "dock/.terraform/terraform.tfstate",
        JSON.stringify({ version: 3, backend: { type, config } }),
      );
      await fails(world.fitout("clusters", "dock"), /the credentials were refused/);
      return callers.at(-1);
    };

    await world.write(`${GCLOUD}/application_default_credentials.json`, google.userFile(OPS));
    const bucket = { bucket: "team", storage_custom_endpoint: storage, impersonate_service_account: ROBOT };
    assert.equal((await ask("gcs", bucket)).sub, ROBOT);

    const { login, url } = await startLogin(world, "aks", "--tenant-id", TENANT);
    await browse(url);
    await ok(login.ended);
    world.env.AZURE_STORAGE_ENDPOINT = storage;
    const container = {
      storage_account_name: "team",
      container_name: "c",
      key: "k",
      use_azuread_auth: true,
      tenant_id: TENANT,
    };
    const { sub, aud } = await ask("azurerm", container);
    assert.deepEqual([sub, aud], [OPS, "https://storage.azure.com"]);
  },
);

journey("a sign-in that ends while the keychain is out of reach never comes back", async (world) => {
  const { azure } = await startClouds(world);
  await startKeychain(world);
  const bus = world.env.DBUS_SESSION_BUS_ADDRESS;
  const identity = ["aks", "--login", "browser", "--tenant-id", TENANT];
  const token = () => world.fitout("token", ...identity);
  const signIn = async (user) => {
    azure.user = user;
    const { login, url } = await startLogin(world, ...identity);
    await browse(url);
    await ok(login.ended);
  };
  const signOut = async () =>
    assert.match((await world.fitout("logout", ...identity)).stderr, /keychain is not available/);
  azure.lifetime = 0;
  for (const end of [signOut, () => signIn(GUEST)]) {
    await signIn(OPS);
    assert.equal(await holder(token()), OPS);
    world.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(world.root, "no-bus")}`;
    await end();
    world.env.DBUS_SESSION_BUS_ADDRESS = bus;
    await fails(token(), /not signed in to Entra/);
  }
});

journey("a module's key file is proposed first, and credentials that cannot work last", async (world) => {
  const { google } = await startClouds(world);
  const module = await writeState(world, gke("https://127.0.0.1:1"));
  const proposed = async () => (await json(world.fitout("identities", module, "--json")))[0].name;
  await world.write(`${GCLOUD}/application_default_credentials.json`, '{"type": "external_account"}');
  await world.write(`${GCLOUD}/legacy_credentials/${OPS}/adc.json`, google.userFile(OPS));
  assert.equal(await proposed(), OPS);

  const key = await world.write("dock/key.json", google.keyFile());
  const hole = (code) => `$\{${code}}`;
  const paths = ['"key.json"', `"${hole("path.module")}/key.json"`, "var.k", 'pathexpand("~/dock/key.json")'];
  for (const value of [...paths.map((path) => `file(${path})`), `"${hole("file(var.k)")}"`]) {
    const code = `variable "k" { default = "key.json" }\nprovider "google" { credentials = ${value} }\n`;
    await world.write("dock/main.tf", code);
    assert.equal(await proposed(), key, value);
  }
  await fails(world.fitout("connect", module), /Read the file .*key\.json/);
  const { stderr } = await world.fitout("connect", module, "--identity", "application-default");
  assert.match(stderr, /warning: .*external_account/);
});

journey("az and gcloud are told when there is no browser, and the user sees their code", async (world) => {
  await startClouds(world);
  for (const tool of ["az", "gcloud"]) await install(world, tool, 'echo "asked: $*" >&2; exit 1');
  await fails(world.fitout("login", "--no-browser", "aks", "--login=az"), /^asked: .*--use-device-code/m);
  await fails(world.fitout("login", "--no-browser", "gke"), /^asked: auth login --no-launch-browser/m);
});
