// Stand-ins for the clouds' storage services, on loopback. Each points the world's programs at itself.

import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";

/** A program that only some journeys have, such as `tofu`. */
export function tool(name) {
  return join(process.env.FITOUT_BACKEND_TOOLS, "bin", name);
}

export async function listen(world, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function service(world, program, args) {
  const port = await freePort();
  world.start(tool(program), args(String(port)), {
    cwd: world.root,
    env: { AZURITE_ACCOUNTS: `team:${AZURE_KEY}` },
  });
  await eventually(() => fetch(`http://127.0.0.1:${port}/`), { timeout: 60_000 });
  return port;
}

/** Passes requests on to `port`. It records them in `requests`, and drops them while `offline` is set. */
function relay(port) {
  const front = { requests: [], offline: false };
  front.handle = (incoming, outgoing) => {
    if (front.offline) return incoming.socket.destroy();
    const { method, url: path, headers } = incoming;
    front.requests.push({ method, path, headers });
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  };
  return front;
}

/** moto, with a bucket `team`, and the real AWS provider to use on it. */
export async function aws(world) {
  const front = relay(await service(world, "moto_server", (port) => ["-H", "127.0.0.1", "-p", port]));
  front.url = `http://127.0.0.1:${await listen(world, createServer(front.handle))}`;
  await fetch(`${front.url}/team`, { method: "PUT" });
  const mirror = join(process.env.FITOUT_BACKEND_TOOLS, "plugins");
  await world.write(
    ".terraformrc",
    `provider_installation {\n  filesystem_mirror { path = "${mirror}" }\n}\n`,
  );
  world.env.AWS_ENDPOINT_URL = front.url;
  return front;
}

const AZURE_KEY = Buffer.from("a key for the storage account").toString("base64");

/**
 * Azurite, with an account `team` and its container `states`. The backend has no setting for its endpoint,
 * so a proxy answers for the account's real host name, with a certificate that only this world trusts.
 */
export async function azure(world) {
  const host = "team.blob.core.windows.net";
  const options = "--inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent".split(" ");
  const port = await service(world, "azurite-blob", (port) => ["--blobPort", port, ...options]);
  const front = relay(port);

  const openssl = (...args) => {
    const words = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...args];
    return ok(world.run("openssl", words, { cwd: world.root }));
  };
  await openssl("-subj", "/CN=ca", "-keyout", "ca.key", "-out", "ca.crt");
  const leaf = `-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:${host}`;
  await openssl("-subj", `/CN=${host}`, "-keyout", "blob.key", "-out", "blob.crt", ...leaf.split(" "));
  const [key, cert] = await Promise.all(
    ["blob.key", "blob.crt"].map((name) => readFile(join(world.root, name))),
  );
  const tls = createTlsServer({ key, cert }, front.handle);
  const proxy = createServer().on("connect", (wanted, socket) => {
    if (wanted.url !== `${host}:443`) return socket.destroy();
    world.defer(() => socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n", () => tls.emit("connection", socket));
  });
  world.env.HTTPS_PROXY = `http://127.0.0.1:${await listen(world, proxy)}`;
  world.env.SSL_CERT_FILE = join(world.root, "ca.crt");

  const signature = (permissions) => {
    const fields = { sp: permissions, ss: "b", srt: "sco", se: "2099-01-01T00:00:00Z", sv: "2019-12-12" };
    const signed = ["team", fields.sp, fields.ss, fields.srt, "", fields.se, "", "", fields.sv, ""].join(
      "\n",
    );
    const sig = createHmac("sha256", Buffer.from(AZURE_KEY, "base64")).update(signed).digest("base64");
    return new URLSearchParams({ ...fields, sig }).toString();
  };
  await fetch(`http://127.0.0.1:${port}/team/states?restype=container&${signature("rwlc")}`, {
    method: "PUT",
  });
  return Object.assign(front, { key: AZURE_KEY, readOnlySas: signature("rl") });
}

/**
 * A GCS emulator, with a bucket `team`. It has the JSON API that Terraform writes through; the XML API, which
 * takes only the returned `token`, is answered from the same objects.
 */
export async function google(world) {
  const options = ["start", "--host", "127.0.0.1", "--in-memory", "--default-bucket", "team"];
  const port = await service(world, "gcp-storage-emulator", (port) => [...options, "--port", port]);
  const front = Object.assign(relay(port), { token: "a-google-token" });
  const api = `http://127.0.0.1:${port}/storage/v1/b/team/o`;

  const xmlApi = async (incoming, outgoing) => {
    const url = new URL(incoming.url, "http://stand-in");
    if (incoming.headers.authorization !== `Bearer ${front.token}`) return outgoing.writeHead(401).end();
    const { items = [] } = await (
      await fetch(`${api}?prefix=${url.searchParams.get("prefix") ?? ""}`)
    ).json();
    if (url.searchParams.has("list-type")) {
      const entry = ({ name, size, md5Hash, updated }) =>
        `<Contents><Key>${name}</Key><Size>${size}</Size><ETag>${md5Hash}</ETag><LastModified>${updated}</LastModified></Contents>`;
      return outgoing.end(`<ListBucketResult>${items.map(entry).join("")}</ListBucketResult>`);
    }
    const object = items.find(({ name }) => `/team/${name}` === decodeURIComponent(url.pathname));
    if (!object) return outgoing.writeHead(404).end();
    const content = await fetch(`http://127.0.0.1:${port}/team/${object.name}`);
    outgoing
      .setHeader("ETag", object.md5Hash)
      .setHeader("Last-Modified", new Date(object.updated).toUTCString());
    outgoing.end(Buffer.from(await content.arrayBuffer()));
  };
  const server = createServer((incoming, outgoing) => {
    (incoming.url.startsWith("/team") ? xmlApi : front.handle)(incoming, outgoing);
  });
  front.url = `http://127.0.0.1:${await listen(world, server)}`;
  return front;
}

/** A server for the `http` backend, which wants the password `hunter2`. */
export async function httpBackend(world) {
  let state;
  const server = createServer(async (incoming, outgoing) => {
    if (incoming.headers.authorization !== `Basic ${btoa("me:hunter2")}`)
      return outgoing.writeHead(401).end();
    if (incoming.method === "POST") state = Buffer.concat(await incoming.toArray());
    outgoing.writeHead(state ? 200 : 404).end(incoming.method === "GET" ? state : undefined);
  });
  return `http://127.0.0.1:${await listen(world, server)}/state`;
}
