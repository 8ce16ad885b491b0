// A cluster that is really new: an API server on loopback with its own CA and an empty etcd. It runs no pods.
import assert from "node:assert/strict";
import { mkdtemp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { object } from "./charts.js";
import { freePort } from "./clouds/network.js";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";

/** Its `variables` make the example workspace give it out. It refuses connections until `start`. */
export async function newCluster(world) {
  const cwd = await mkdtemp(join(world.root, "cluster-"));
  const words = (line) => line.trim().split(/\s+/);
  const openssl = (line) => ok(world.run("openssl", words(line), { cwd }));
  const issue = (name, details) =>
    openssl(`req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes
      -keyout ${name}.key -out ${name}.crt ${details}`);
  const signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=critical,CA:FALSE";
  await issue("ca", "-subj /CN=new");
  await issue("server", `-subj /CN=server ${signed} -addext subjectAltName=IP:127.0.0.1`);
  await issue("admin", `-subj /O=system:masters/CN=admin ${signed}`);
  await openssl("ecparam -name prime256v1 -genkey -noout -out tokens.key");

  const [port, embed] = [await freePort(), (name) => readFile(join(cwd, name), "base64")];
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    "certificate-authority-data": await embed("ca.crt"),
  };
  const user = {
    "client-certificate-data": await embed("admin.crt"),
    "client-key-data": await embed("admin.key"),
  };
  const kubeconfig = await world.write(
    join(cwd, "kubeconfig"),
    JSON.stringify({
      "current-context": "new",
      clusters: [{ name: "new", cluster }],
      users: [{ name: "new", user }],
      contexts: [{ name: "new", context: { cluster: "new", user: "new" } }],
    }),
  );
  const kubectl = (...args) => world.kubectl("--kubeconfig", kubeconfig, ...args);

  return {
    variables: { lab_kubeconfig: kubeconfig },
    kubectl,
    helm: (...args) => world.helm("--kubeconfig", kubeconfig, ...args),

    async start() {
      // etcd takes the host and port of such an address as a file's name.
      const [clients, peers] = ["unix://clients:0", "unix://peers:0"];
      const etcd = `--unsafe-no-fsync --listen-client-urls=${clients} --advertise-client-urls=${clients}
        --listen-peer-urls=${peers} --initial-advertise-peer-urls=${peers} --initial-cluster=default=${peers}`;
      world.start("etcd", words(etcd), { cwd, env: { ETCD_UNSUPPORTED_ARCH: process.arch } });
      const flags = `--etcd-servers=${clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
        --secure-port=${port} --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16
        --tls-cert-file=server.crt --tls-private-key-file=server.key --client-ca-file=ca.crt
        --authorization-mode=RBAC --service-account-issuer=https://new.invalid
        --service-account-key-file=tokens.key --service-account-signing-key-file=tokens.key`;
      const daemon = world.start("kube-apiserver", words(flags), { cwd });
      const isReady = async () =>
        assert.equal((await kubectl("get", "--raw=/readyz")).code, 0, daemon.stderr.slice(-1500));
      await eventually(isReady, { timeout: 120_000, interval: 500 });
    },

    /** Registers its one node as a kubelet would, or reports that node's readiness. */
    async node({ ready }) {
      const status = { conditions: [{ type: "Ready", status: ready ? "True" : "False" }] };
      const file = await world.write(
        join(cwd, "node.json"),
        object("v1", "Node", { name: "first" }, { status }),
      );
      await ok(kubectl("apply", "-f", file));
      await ok(kubectl("patch", "node/first", "--subresource=status", "-p", JSON.stringify({ status })));
    },
  };
}
