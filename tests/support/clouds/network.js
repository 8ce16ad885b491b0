// What may stand between a user and an API server, all on loopback.

import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer } from "node:net";
import { labTls } from "./service.js";

/** Returns the port. */
export async function listen(world, server) {
  const sockets = new Set();
  await once(server.on("connection", (socket) => sockets.add(socket)).listen(0, "127.0.0.1"), "listening");
  world.defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A port that nothing listens on. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The address of a port that drops every attempt, as a firewall does: its queue is full and never served. */
export async function silentServer(world) {
  const script = `require("net").createServer().listen({ host: "127.0.0.1", port: 0, backlog: 1 }, function () {
    require("fs").writeSync(1, this.address().port + "\\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  })`;
  const [port] = await world.start(process.execPath, ["-e", script]).waitFor(/\d+(?=\n)/);
  for (const _ of [1, 2]) {
    const filler = connect(port, "127.0.0.1").on("error", () => {});
    world.defer(() => filler.destroy());
    await once(filler, "connect");
  }
  return `https://127.0.0.1:${port}`;
}

/** An HTTP, an HTTPS and a SOCKS proxy inside the cluster's network: whatever is asked, they lead to `server`. */
export async function proxiesTo(world, server) {
  const join = (client) => {
    const inside = connect(new URL(server).port, "127.0.0.1").on("error", () => client.destroy());
    client
      .on("error", () => inside.destroy())
      .pipe(inside)
      .pipe(client);
  };
  const tunnel = ({ headers }, client) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("dev:p@ss")}`)
      return client.end("HTTP/1.1 407 No\r\n\r\n");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    join(client);
  };
  const [http, https] = [createHttpServer(), createHttpsServer(labTls())].map((web) =>
    web.on("connect", tunnel),
  );
  const socks = createServer((client) =>
    client.once("data", () => {
      client.write(Buffer.from([5, 0]));
      client.once("data", () => {
        client.write(Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
        join(client);
      });
    }),
  );
  return {
    http: `http://dev:p%40ss@127.0.0.1:${await listen(world, http)}`,
    https: `https://dev:p%40ss@127.0.0.1:${await listen(world, https)}`,
    socks: `socks5://127.0.0.1:${await listen(world, socks)}`,
  };
}
