// Choosing an identity, signing in and mending a connection, in the real window.

import assert from "node:assert/strict";
import { chmod, cp, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { keysOf, MFA_CODE, roleArn } from "./support/clouds/aws.js";
import { TENANT } from "./support/clouds/azure.js";
import { install, pinned, startClouds, startCluster, startKeychain, whoami } from "./support/clouds/index.js";
import { freePort, proxiesTo } from "./support/clouds/network.js";
import { browse, labCa } from "./support/clouds/service.js";
import { aks, EKS_ARN, eks, gke, writeState } from "./support/clouds/states.js";
import { eventually, fails, journey, json, ok } from "./support/index.js";
import { kubeconfigOf, read } from "./support/kubeconfigs.js";

const DOCK = { text: "dock", within: { css: "nav" } };
const CHECKS = { label: "Connection check" };
const inDialog = (text) => ({ text, within: { css: "[role=dialog]" } });

journey(
  "an EKS cluster is completed from its cloud, and its connection mended step by step",
  async (world) => {
    const { aws, server } = await startCluster(world);
    await world.write(".aws/credentials", `[default]\n${keysOf("AKIDINTERN")}`);
    await world.write(
      ".aws/config",
      `[profile guarded]\nrole_arn = ${roleArn("guarded")}\nsource_profile = default\nmfa_serial = phone`,
    );
    const closed = `https://127.0.0.1:${await freePort()}`;
    aws.cluster = {
      arn: EKS_ARN,
      status: "ACTIVE",
      endpoint: closed,
      certificateAuthority: { data: labCa() },
    };
    aws.cluster.accessConfig = { authenticationMode: "API" };
    const window = await world.launch({
      args: [await writeState(world, eks(closed, { certificate_authority: [] }))],
    });

    await window.click(DOCK);
    await window.find("It is in the cluster's account.");
    await window.click("Ask the cloud");
    await window.find("Sign in…");
    await window.click("Sign in…");
    await window.type({ label: "MFA code" }, "000000\n");
    await window.find(/The MFA code is wrong/);
    await window.type({ label: "MFA code" }, `${MFA_CODE}\n`);
    await window.find("With the AWS profile guarded.");
    await window.type({ label: "Assume a role" }, "x");
    await window.find(/A role is an ARN/);
    await window.type({ label: "Assume a role" }, "");
    await window.find("With the AWS profile guarded.");
    await window.click("Make it the current context");
    await window.click("Connect");

    await window.click("Check the connection");
    await window.find(/refuses connections on port/);
    await window.click("Set a proxy…");
    await window.type({ label: "Proxy address" }, `${(await proxiesTo(world, server)).socks}\n`);
    await window.find(/role\/guarded has no access entry/);
    await window.find({ label: "Copy the Terraform" });
    aws.admitted.add("guarded");
    // The check that the new proxy set off may come late enough to pass by itself.
    await eventually(async () => {
      if ((await window.texts("1 of 1 Ready.")).length === 0)
        await window.click("Check again", { timeout: 1000 });
    });
    await window.find("1 of 1 Ready.");
    await window.click("Ask the cloud");
    await window.find(/The cluster is running/);
    await window.find("Reachable");
    assert.match(await whoami(world), /guarded/);
  },
);

journey(
  "the window signs in to Entra only when asked, and renews its token while it watches",
  async (world) => {
    const { azure, server } = await startCluster(world);
    await startKeychain(world, await world.desktop());
    const window = await world.launch({
      args: [await writeState(world, aks(server))],
      env: { GTK_THEME: "Adwaita:dark" },
    });
    await window.click(DOCK);
    await window.click({ label: "Identity", css: "select" });
    await window.press("ArrowDown", "Enter");
    await window.find("With your Entra sign-in by device code.");
    await window.click("Make it the current context");
    await window.click("Connect");
    await window.find(/not signed in to Entra/);
    await window.click("Connection");
    await window.find({ text: "Sign in…", within: CHECKS });
    assert.match(await pinned(world), /device-code/);
    assert.equal(
      azure.count(({ path }) => path.includes("oauth2")),
      0,
    );

    await window.click({ text: "Sign in…", within: CHECKS });
    await window.find("ABCD1234");
    await window.click(inDialog("Cancel"));
    await window.gone("ABCD1234");
    azure.lifetime = 6;
    await window.click({ text: "Sign in…", within: CHECKS });
    await window.find("ABCD1234");
    await browse(await eventually(async () => (await read(join(world.home, "opened"))).trim()));
    await window.find(/You are ops@lab.invalid/);

    await window.click("Releases");
    await window.find("No releases yet");
    const renewals = () => azure.count(({ fields }) => fields.refresh_token);
    const [before, shown] = [renewals(), Date.now()];
    await eventually(() => Date.now() > shown + azure.lifetime * 1000);
    await ok(world.lab.helm("install", "hello", world.chart));
    await window.find("hello");
    assert.ok(renewals() > before);

    await window.click("Connection");
    await window.click("Sign out");
    await window.find(/not signed in to Entra/);
  },
);

journey(
  "the window offers az's sign-in, ends it on Cancel, and does not wait for its browser",
  async (world) => {
    const { azure, server } = await startCluster(world);
    await world.write("az-token", azure.printedByAz("ops@lab.invalid"));
    // Like the real one, it leaves the work to a child, and its browser stays open.
    const az = `cd; case "$1" in
    login) echo "$*" > az-asked
      if [ -e approves ]; then touch signed-in; sleep 600 & else sh -c 'echo $$ > waiting; exec sleep 600'; fi;;
    *) cat signed-in az-token 2>/dev/null || { echo "ERROR: Please run 'az login' to setup account." >&2; exit 1; };;
  esac`;
    await install(world, "az", az);
    await ok(world.fitout("connect", await writeState(world, aks(server)), "--use"));
    await fails(
      world.kubectl("get", "nodes"),
      /az says: Please run 'az login'/,
      /fitout login aks --login az/,
    );

    const window = await world.launch();
    await window.click(DOCK);
    await window.click("Connection");
    const signIn = { text: "Sign in…", within: CHECKS };
    await window.click(signIn);
    const [child] = await eventually(
      async () => (await read(join(world.home, "waiting"))).match(/\d+(?=\n)/) ?? false,
    );
    await window.click(inDialog("Cancel"));
    await eventually(() => assert.rejects(stat(`/proc/${child}/cwd`)));

    await world.write("approves", "");
    await window.click(signIn);
    await window.find(/You are ops@lab.invalid/);
    assert.equal(await read(join(world.home, "az-asked")), `login --output none --tenant ${TENANT}\n`);
    assert.equal(await whoami(world), "ops@lab.invalid");
  },
);

journey("Connect offers gcloud's sign-in, and a context that is mended elsewhere recovers", async (world) => {
  const { google, server } = await startCluster(world);
  for (const user of ["guest", "ops"].map((name) => `${name}@lab.invalid`))
    await world.write(`signed-in/legacy_credentials/${user}/adc.json`, google.userFile(user));
  await world.write("signed-in/configurations/config_default", "[core]\naccount = guest@lab.invalid\n");
  await install(world, "gcloud", "cd; mkdir -p .config; cp -r signed-in .config/gcloud");
  const module = await writeState(world, gke(server));
  const window = await world.launch({ args: [module] });
  await window.click(DOCK);
  await window.click("Sign in…");
  await window.find("With the gcloud account guest@lab.invalid.");
  await window.find("It is gcloud's active account.");
  await window.click("Connect");
  await window.click("Connection");
  await window.find(/guest@lab.invalid may not list Secrets/);
  await window.find("Limited access");

  await ok(world.fitout("connect", module, "--identity", "ops@lab.invalid"));
  await window.find("You may do everything.");
  await window.find("Reachable");
});

journey(
  "from an AppImage, contexts outlive its folder, and programs get none of its variables",
  async (world) => {
    await startClouds(world);
    const mount = join(world.root, ".mount_Fitout");
    for (const name of ["fitout", "fitout-desktop"])
      await cp(join(process.env.FITOUT_BIN, name), join(mount, "bin", name));
    const env = {
      APPIMAGE: join(world.home, "Fitout.AppImage"),
      APPDIR: mount,
      PYTHONHOME: mount,
      XDG_DATA_DIRS: `${mount}/share:/usr/share`,
    };
    const args = [await writeState(world, aks("https://127.0.0.1:1"))];
    const window = await world.launch({ binary: join(mount, "bin", "fitout-desktop"), args, env });
    await window.click(DOCK);
    await window.click("Make it the current context");
    await window.click("Connect");
    await window.click("Connection");
    await window.click({ text: "Sign in…", within: CHECKS });
    await browse(await eventually(async () => (await read(join(world.home, "opened"))).trim()));
    await window.find(/refuses connections on port/);
    const inherited = await read(join(world.home, "browser.env"));
    assert.ok(inherited.includes("XDG_DATA_DIRS=/usr/share\n") && !inherited.includes(mount), inherited);

    await window.kill();
    await rm(mount, { recursive: true });
    const { exec } = (await json(world.kubectl("config", "view", "-o=json"))).users[0].user;
    assert.equal((await json(world.run(exec.command, exec.args))).kind, "ExecCredential");
  },
);

journey("a re-created cluster's context is refreshed, and keeps its identity and proxy", async (world) => {
  const { server } = await startCluster(world);
  await world.write(".aws/credentials", `[default]\n${keysOf("AKIDINTERN")}[ops]\n${keysOf("AKIDOPS")}`);
  const module = await writeState(world, eks("https://before.invalid"));
  await ok(world.fitout("connect", module, "--use", "--identity", "ops"));
  const { socks } = await proxiesTo(world, server);
  await ok(world.fitout("proxy", socks));
  await (await world.launch({ args: [module] })).find(DOCK);

  await writeState(world, eks(server));
  await (await world.desktop()).notified("Refreshed the context dock");
  const { cluster } = (await json(world.kubectl("config", "view", "-o=json"))).clusters[0];
  assert.deepEqual([cluster.server, cluster["proxy-url"]], [server, socks]);
  assert.match(await whoami(world), /user\/ops/);
});

journey(
  "an app from a launcher sees the login shell's kubeconfig, and runs none of its plugins",
  async (world) => {
    await startClouds(world);
    delete world.env.FITOUT_LOGIN_SHELL;
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1beta1",
      command: "xdg-open",
      args: ["sign-in"],
    };
    const names = Array.from({ length: 50 }, (_, number) => `team-${number}`);
    await world.write(
      "work.yaml",
      kubeconfigOf(...names).replaceAll(/token: .*/g, `exec: ${JSON.stringify(exec)}`),
    );
    await world.write(".bash_profile", 'echo Welcome\nexport KUBECONFIG="$HOME/work.yaml"\n');
    const window = await world.launch({ env: { SHELL: "/bin/bash" } });
    await window.find("team-1");
    await assert.rejects(read(join(world.home, "opened")), { code: "ENOENT" });
    await window.kill();

    await world.write(".profile", 'export KUBECONFIG="$HOME/work.yaml"\n');
    const again = await world.launch({ env: { SHELL: "/bin/sh" } });
    await again.find("team-1");
    await again.kill();

    // A shell that never finishes holds the app up for a few seconds only.
    const stuck = await world.write("stuck", "#!/bin/sh\nsleep 600\n");
    await chmod(stuck, 0o755);
    await (await world.launch({ env: { SHELL: stuck } })).find(/Drop a Terraform folder/);
  },
);
