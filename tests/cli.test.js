// From state to a context, and what scripts rely on: fields, streams and exit codes.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fails, journey, json, ok, pick } from "./support/index.js";
import { contextNames, currentContext, kubeconfigOf, read, useLab } from "./support/kubeconfigs.js";

journey("a cluster in state is listed, printed as a kubeconfig and connected", async (world) => {
  assert.deepEqual(await json(world.fitout("clusters", world.workspace, "--json")), []);
  await world.apply();
  const server = await ok(world.lab.kubectl("config", "view", "-o=jsonpath={..server}"));

  const clusters = await json(world.fitout("clusters", world.workspace, "--json"));
  assert.deepEqual(pick(clusters, "name", "provider", "location", "server", "address", "source"), [
    {
      name: "harbour",
      provider: "other",
      location: null,
      server,
      address: "output.kubeconfig",
      source: join(world.workspace, "terraform.tfstate"),
    },
  ]);
  assert.match(clusters[0].auth, /^(client-cert|token)$/);

  const standalone = await world.write("standalone", await ok(world.fitout("kubeconfig", world.workspace)));
  assert.match(await ok(world.kubectl("get", "nodes", "--kubeconfig", standalone)), /Ready/);

  await ok(world.fitout("connect", world.workspace, "--use"));
  assert.match(await ok(world.kubectl("get", "nodes")), /Ready/);
  await fails(world.fitout("connect", world.workspace, "--cluster=other"), /other/, /harbour/);
});

journey("connecting takes a free name once, only adds lines, and can be undone", async (world) => {
  const before = `# Mine.\n${kubeconfigOf("harbour")}`;
  await world.write(world.kubeconfig, before);
  await world.apply();

  assert.match(await ok(world.fitout("connect", world.workspace)), /^Added harbour-2 /);
  assert.match(await ok(world.fitout("connect", world.workspace)), /^Refreshed harbour-2/);
  assert.deepEqual(await contextNames(world), ["harbour", "harbour-2"]);
  assert.equal(await currentContext(world), "harbour");

  await ok(world.fitout("undo"));
  assert.equal(await read(world.kubeconfig), before);
});

journey("wrong use exits 2, and a failure 1, with nothing on standard output", async (world) => {
  const wrong = [[], ["sail"], ["use"], ["contexts", "--loud"], ["install", "a", "b", "--timeout=soon"]];
  for (const args of wrong) {
    const { code, stdout, stderr } = await world.fitout(...args);
    assert.deepEqual({ code, stdout }, { code: 2, stdout: "" }, args.join(" "));
    assert.match(stderr, /--help/);
  }
  await fails(world.fitout("connect", "nowhere"), /^error: .*nowhere.*\nhint: /);
  await fails(world.fitout("releases"), /no current context/);
});

journey("with --json, a failure is JSON too", async (world) => {
  await useLab(world);
  const problem = JSON.parse(await fails(world.fitout("releases", "--json", "--context=nowhere")));
  assert.deepEqual(pick([problem], "code", "message", "hint"), [
    {
      code: "not-found",
      message: "There is no context named “nowhere”.",
      hint: "`fitout contexts` lists them.",
    },
  ]);
});

journey("output that cannot be written is a failure", async (world) => {
  await useLab(world);
  await fails(world.run("sh", ["-c", "fitout contexts export lab >/dev/full"]), /No space left/);
});

journey("a cluster that cannot be used gives the cause and the next step", async (world) => {
  const plugin = (command, ...args) => ({
    user: {
      exec: { apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "Never", command, args },
    },
  });
  const request = ["req", "-x509", "-newkey=rsa:2048", "-nodes", "-subj=/CN=other", "-keyout=other.key"];
  const otherAuthority = btoa(await ok(world.run("openssl", request)));
  const cases = {
    stopped: [{ cluster: { server: "https://127.0.0.1:1" } }, /the connection was refused/],
    destroyed: [{ cluster: { server: "https://gone.invalid" } }, /host name does not resolve/],
    rebuilt: [{ cluster: { "certificate-authority-data": otherAuthority } }, /certificate does not match/],
    stranger: [{ user: { token: "unknown" } }, /rejected the credentials/],
    "no-plugin": [plugin("no-such-plugin"), /no-such-plugin, is not installed/],
    "signed-out": [
      plugin("sh", "-c", "echo Session expired >&2; exit 1"),
      /gave no credentials.*Session expired/s,
    ],
    "no-key": [{ user: { "client-certificate": "gone.crt", "client-key": "gone.key" } }, /gone\.(crt|key)/],
  };
  await useLab(world, Object.fromEntries(Object.entries(cases).map(([name, [context]]) => [name, context])));

  for (const [name, [, cause]] of Object.entries(cases)) {
    for (const command of [["releases"], ["install", "web", world.chart, "--yes"]]) {
      await fails(world.fitout(...command, `--context=${name}`), new RegExp(`“${name}”`), cause, /\nhint: /);
    }
  }
});

journey("a sign-in plugin gives the credentials", async (world) => {
  const token = (await ok(world.lab.kubectl("create", "token", "default"))).trim();
  const apiVersion = "client.authentication.k8s.io/v1beta1";
  const answer = await world.write(
    "answer",
    JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token } }),
  );
  await useLab(world, { lab: { user: { exec: { apiVersion, command: "cat", args: [answer] } } } });

  await fails(world.fitout("releases"), /User "system:serviceaccount:default:default" cannot list/);
});

journey("a client certificate of X.509 version 1 connects, as it does for kubectl", async (world) => {
  const lab = dirname(process.env.FITOUT_LAB_KUBECONFIG);
  const script = `
    openssl req -new -newkey rsa:2048 -nodes -subj /O=system:masters/CN=old -keyout old.key -out old.csr
    openssl x509 -req -in old.csr -CA "$0/ca.crt" -CAkey "$0/ca.key" -set_serial 1 -out old.crt
    openssl x509 -in old.crt -noout -text`;
  assert.match(await ok(world.run("sh", ["-ec", script, lab])), /Version: 1 /);
  await useLab(world, { lab: { user: { "client-certificate": "../old.crt", "client-key": "../old.key" } } });

  assert.deepEqual(await json(world.fitout("releases", "--json")), []);
});

journey("bash completes commands, paths and contexts", async (world) => {
  await world.write(world.kubeconfig, kubeconfigOf("dev", "prod", "prod $(oops)"));
  const script = `source <(fitout completions bash); read -ra how <<< "$(complete -p fitout)"
    COMP_WORDS=(fitout "$@"); COMP_CWORD=$#; "\${how[-2]}" fitout "\${!#}"; echo "\${COMPREPLY[@]}"`;
  const offered = async (line) =>
    (await ok(world.run("bash", ["-c", script, "bash", ...line.split(" ")]))).trim();

  assert.equal(await offered("conn"), "connect");
  assert.equal(await offered("use p"), "prod");
  assert.equal(await offered("contexts rename d"), "dev");
  assert.equal(await offered("release status web --context d"), "dev");
  assert.equal(await offered("install web infra/charts/h"), "infra/charts/hello/");
});
