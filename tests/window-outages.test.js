// Releases in the real window, while the way to their cluster fails and comes back.

import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { chartOf, deployment, writeChart } from "./support/charts.js";
import { listen } from "./support/clouds/network.js";
import { journey, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";
import { backToList, openRelease, openReleases, rowOf, tab } from "./support/releases.js";

/** A little more than Fitout takes for sleep. */
const NAP = 31_000;

/** Leads to the lab. `forget` has it swallow what comes on the connections so far, and close none of them. */
async function forgetfulRouter(world) {
  const server = await ok(world.lab.kubectl("config", "view", "-o=jsonpath={.clusters[0].cluster.server}"));
  const known = [];
  const router = createServer((client) => {
    const inside = connect(new URL(server).port, "127.0.0.1");
    for (const socket of [client, inside]) known.push(socket.on("error", () => {}));
    client.pipe(inside).pipe(client);
    world.defer(() => inside.destroy());
  });
  return {
    server: `https://127.0.0.1:${await listen(world, router)}`,
    forget() {
      for (const socket of known.splice(0)) socket.unpipe().resume();
    },
  };
}

journey("the API server restarts and the token runs out, and the list heals", async (world) => {
  const asAdmin = (...args) => ok(world.lab.kubectl("-n=outage", ...args));
  await asAdmin("create", "namespace", "outage");
  await asAdmin(
    "create",
    "rolebinding",
    "all",
    "--clusterrole=admin",
    "--group=system:serviceaccounts:outage",
  );
  async function issueToken(account) {
    await asAdmin("create", "serviceaccount", account);
    const status = { token: (await asAdmin("create", "token", account)).trim() };
    return world.write("token.json", JSON.stringify({ apiVersion, kind: "ExecCredential", status }));
  }
  const apiVersion = "client.authentication.k8s.io/v1";
  const exec = { apiVersion, command: "cat", args: [await issueToken("first")], interactiveMode: "Never" };
  await useLab(world, { lab: { user: { exec }, namespace: "outage" } });
  const chart = await writeChart(world, "echo");
  await ok(world.helm("install", "before", chart));
  const window = await openReleases(world);
  await window.find(rowOf("before"));
  await window.find("You may list releases only in outage");

  await asAdmin("delete", "serviceaccount", "first");
  await issueToken("second");
  await world.lab.withoutApiServer(() => window.find(/1 release, as last seen/));
  await ok(world.lab.helm("install", "after", chart, "-n=outage"));
  await window.find(rowOf("after"));
  await window.find("2 releases");
  await window.gone("Try again");
});

journey(
  "after sleep, with every connection silently dead, a release and the list catch up",
  async (world) => {
    const { server, forget } = await forgetfulRouter(world);
    await useLab(world, { lab: { cluster: { server } } });
    const helm = (...args) => ok(world.lab.helm(...args, "-n=asleep", "--create-namespace"));
    const script = "echo evening; until test -e /dev/shm/dawn; do sleep 0.2; done; echo morning; sleep 600";
    const chart = await chartOf(world, "clock", deployment("clock", { script }));
    await helm("install", "web", chart, "--wait");
    const window = await openReleases(world);
    await openRelease(window, "web");
    await window.click(tab("Logs"));
    await window.find(/evening/);

    await window.asleep(async () => {
      forget();
      const nap = sleep(NAP);
      await helm("upgrade", "web", chart);
      await helm("install", "overnight", await writeChart(world, "echo"));
      await ok(world.lab.kubectl("-n=asleep", "exec", "deployment/clock", "--", "touch", "/dev/shm/dawn"));
      await nap;
    });
    // Sooner than a request on a dead connection would give up.
    const soon = { timeout: 25_000 };
    await Promise.all([window.find(/revision 2$/, soon), window.find(/morning/, soon)]);
    await backToList(window);
    await window.find(rowOf("overnight"));
    await window.gone("Try again");
  },
);
