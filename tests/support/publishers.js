// Where charts are published, on loopback: a real OCI registry, and stand-ins for Artifact Hub and public repositories.
import { once } from "node:events";
import { mkdtemp, readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";
import { serve, serveRepository } from "./repository.js";

export const USER = "keeper";
export const PASSWORD = "opensesame";
const BCRYPT_OF_PASSWORD = "$2b$04$GPacvWQq8E.1bOZdVmq.BuVzsGy7EQ8UvloREE9/jOCZ41e..ZR/O";

/**
 * Starts Docker's registry and has Helm push chart folders to it, leaving the user logged out.
 * A `secure` one has a password, and a certificate that the world's programs then trust.
 *
 * @returns `host`; `address`, under which the charts are.
 */
export async function serveRegistry(world, charts, { secure = false } = {}) {
  const folder = await mkdtemp(join(world.root, "registry-"));
  const [certificate, key] = ["tls.crt", "tls.key"].map((name) => join(folder, name));
  const config = { version: 0.1, storage: { inmemory: {} }, http: { addr: "127.0.0.1:0" } };
  if (secure) {
    await issueCertificate(world, folder, "IP:127.0.0.1");
    const path = await world.write(join(folder, "htpasswd"), `${USER}:${BCRYPT_OF_PASSWORD}\n`);
    config.http.tls = { certificate, key };
    config.auth = { htpasswd: { realm: "lab", path } };
  }
  const file = await world.write(join(folder, "config.yml"), JSON.stringify(config));
  const registry = world.start("docker-registry", ["serve", file]);
  const [, host] = await eventually(() => registry.stderr.match(/listening on ([\d.:]+)/) ?? false);

  const address = `oci://${host}/charts`;
  const flags = secure ? [`--username=${USER}`, `--password=${PASSWORD}`] : ["--plain-http"];
  await ok(world.helm("package", ...charts, "--destination", folder));
  for (const name of (await readdir(folder)).filter((name) => name.endsWith(".tgz"))) {
    await ok(world.helm("push", join(folder, name), address, ...flags));
  }
  return { host, address };
}

/** Gives the world's programs a proxy on loopback that answers for this host with these charts, and for no other. */
export async function serveInPlaceOf(world, host, charts) {
  const { port } = new URL((await serveRepository(world, charts)).url);
  const folder = await mkdtemp(join(world.root, "proxy-"));
  await issueCertificate(world, folder, `DNS:${host}`);
  const [cert, key] = await Promise.all(["tls.crt", "tls.key"].map((name) => readFile(join(folder, name))));
  const proxy = createServer().on("connect", (request, socket) => {
    if (request.url !== `${host}:443`) return socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const secure = new TLSSocket(socket, { isServer: true, cert, key });
    pipeline(secure, connect(port, "127.0.0.1"), secure, () => socket.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  world.defer(() => void proxy.close());
  world.env.HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  world.env.NO_PROXY = "localhost,127.0.0.1";
}

/** The world's programs trust it from then on. */
async function issueCertificate(world, cwd, subject) {
  world.env.SSL_CERT_FILE = join(cwd, "ca.crt");
  const issue = (name, ...rest) => {
    const files = ["-keyout", `${name}.key`, "-out", `${name}.crt`, "-subj", `/CN=${name}`];
    const kind = ["-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
    return ok(world.run("openssl", ["req", ...kind, ...files, ...rest], { cwd }));
  };
  await issue("ca");
  const extensions = [`subjectAltName=${subject}`, "basicConstraints=CA:FALSE"];
  await issue("tls", "-CA", "ca.crt", "-CAkey", "ca.key", ...extensions.flatMap((each) => ["-addext", each]));
}

/** Stands in for Artifact Hub for the world's programs. Returns the queries that it has been sent. */
export async function serveHub(world, packages) {
  const queries = [];
  world.env.FITOUT_ARTIFACT_HUB = await serve(world, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const text = searchParams.get("ts_query_web");
    queries.push(text);
    if (pathname !== "/api/v1/packages/search" || searchParams.get("kind") !== "0")
      response.writeHead(404).end();
    else if (text === "busy") response.writeHead(429).end();
    else response.end(JSON.stringify({ packages: packages.filter(({ name }) => name.includes(text)) }));
  });
  return queries;
}
