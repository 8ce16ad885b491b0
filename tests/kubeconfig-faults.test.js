// The kubeconfig under crowds, crashes and full disks.

import assert from "node:assert/strict";
import { chmod, readdir } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { eventually, fails, journey, ok } from "./support/index.js";
import { contextNames, currentContext, kubeconfigOf, read } from "./support/kubeconfigs.js";

const besideKubeconfig = (world) => readdir(dirname(world.kubeconfig));
const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}-${n + 10}`);

/** With a settings folder of its own, so that nothing but kubectl's lock orders it among the others. */
async function importAlone(world, name) {
  const env = { FITOUT_HOME: join(world.home, name) };
  for (;;) {
    const { code, stderr } = await world.run("fitout", ["import", "-"], { env, input: kubeconfigOf(name) });
    if (code === 0) return;
    assert.match(stderr, /Another program is changing the kubeconfig/);
  }
}

journey("twenty writers at once lose nothing, even with no kubeconfig to begin with", async (world) => {
  const names = numbered("fitout", 20);
  await Promise.all(names.map((name) => importAlone(world, name)));

  assert.deepEqual(await contextNames(world), names);
  assert.deepEqual(await besideKubeconfig(world), ["config"]);
});

// kubectl reads the file, then locks it, and then deletes whatever its first reading lacked. So it drops
// any write, another kubectl's included, that lands in between. No other writer can prevent that.
journey(
  "among twenty writers, kubectl loses nothing, and others only what it read too early for",
  async (world) => {
    await world.write(world.kubeconfig, kubeconfigOf("dev"));
    let clock = 0;
    const timed = async (name, write) => ({ name, began: clock++, result: await write(), ended: clock++ });

    const kubectls = [];
    const kubectlWrites = async () => {
      for (const name of numbered("kubectl", 5)) {
        const run = await timed(name, () => world.kubectl("config", "set-context", name, "--cluster=dev"));
        if (run.result.code === 0) kubectls.push(run);
        else assert.match(run.result.stderr, /config\.lock: file exists/);
      }
    };
    const imports = numbered("fitout", 19).map((name) => timed(name, () => importAlone(world, name)));
    const [fitouts] = await Promise.all([Promise.all(imports), kubectlWrites()]);

    const names = await contextNames(world);
    const overlapsKubectl = (run) =>
      kubectls.some(({ began, ended }) => began < run.ended && run.began < ended);
    for (const { name } of [...kubectls, ...fitouts.filter((run) => !overlapsKubectl(run))]) {
      assert.ok(names.includes(name), `${name} was lost`);
    }
  },
);

journey("a write waits while kubectl holds its lock, and both changes stay", async (world) => {
  await world.write(world.kubeconfig, kubeconfigOf("dev"));
  const lock = `${world.kubeconfig}.lock`;
  const pause = ["-f", "-o/dev/null", `--trace-path=${lock}`, "--inject=openat:delay_exit=1s"];
  const kubectl = world.run("strace", [...pause, "kubectl", "config", "set-context", "theirs"]);
  const isLocked = async () => (await besideKubeconfig(world)).includes("config.lock");
  await eventually(async () => (await isLocked()) || (await read(world.kubeconfig)).includes("theirs"));

  await importAlone(world, "ours");

  await ok(kubectl);
  assert.deepEqual(await contextNames(world), ["dev", "ours", "theirs"]);
});

for (const [what, fault] of [
  ["killed at", "signal=KILL"],
  ["out of space at", "error=ENOSPC"],
]) {
  journey(`${what} any step of a write, the file is whole and the next write works`, async (world) => {
    const before = kubeconfigOf("dev", "prod");
    const after = before.replace("current-context: dev", "current-context: prod");
    const log = join(world.home, "trace");
    const traced = async (option) => {
      await world.write(world.kubeconfig, before);
      return world.run("strace", ["-o", log, option, "fitout", "use", "prod"]);
    };
    await ok(traced("--trace=%file,%desc"));
    const calls = (await read(log)).match(/^\w+(?=\()/gm);
    const start = calls.indexOf("flock");
    assert.ok(start > 0 && calls.some((call) => call.startsWith("rename")), `No write in ${calls}`);

    for (let step = start; step < calls.length; step++) {
      const nth = calls.slice(0, step + 1).filter((call) => call === calls[step]).length;
      const at = `${calls[step]}:${fault}:when=${nth}`;
      const { code } = await traced(`--inject=${at}`);

      assert.ok((code === 0 ? [after] : [before, after]).includes(await read(world.kubeconfig)), at);
      await ok(world.fitout("contexts", "namespace", "dev", "next"));
      assert.deepEqual(await besideKubeconfig(world), ["config"], at);
    }
  });
}

journey("on a full disk a write fails, says why and leaves the file as it was", async (world) => {
  await world.write(world.kubeconfig, "");
  const script = `
    mount -t tmpfs -o size=16k tmpfs .kube && cat >.kube/config
    cat /dev/zero >.kube/ballast 2>/dev/null
    fitout use prod; echo "exit $?"; cat .kube/config
    rm .kube/ballast
    fitout use prod; ls -A .kube`;
  const input = kubeconfigOf("dev", "prod");
  const { stdout, stderr } = await world.run("unshare", ["--map-root-user", "--mount", "sh", "-c", script], {
    input,
  });

  assert.match(stderr, /No space left on device.*\nhint: The file is as it was/);
  assert.equal(stdout, `exit 1\n${input}Switched to prod.\nconfig\n`);
});

journey("a list may hold a file in a read-only folder", async (world) => {
  const writable = await world.write("rw/config", kubeconfigOf("dev"));
  const shared = await world.write("ro/config", kubeconfigOf("prod"));
  world.env.KUBECONFIG = [writable, shared].join(delimiter);
  await chmod(dirname(shared), 0o555);
  world.defer(() => chmod(dirname(shared), 0o755));
  // In a user namespace of its own, not even root can override permissions.
  const fitout = (...args) => world.run("unshare", ["--user", "fitout", ...args]);

  await ok(fitout("use", "prod"));
  assert.equal(await currentContext(world), "prod");

  await fails(fitout("contexts", "namespace", "prod", "web"), /Cannot write .*ro\/config: permission denied/);
  assert.equal(await read(shared), kubeconfigOf("prod"));
});
