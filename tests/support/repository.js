import { once } from "node:events";
import { mkdtemp, readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { ok } from "./process.js";

/**
 * Has Helm package and index chart folders, and serves the result on loopback.
 *
 * @param login `user:password`, if it is to ask for one.
 * @returns `url`; `archives`, the packaged files; `requests`, the paths asked for so far.
 */
export async function serveRepository(world, charts, login) {
  const folder = await mkdtemp(join(world.root, "repository-"));
  await ok(world.helm("package", ...charts, "--destination", folder));
  const archives = (await readdir(folder)).map((name) => join(folder, name));
  await ok(world.helm("repo", "index", folder));

  const requests = [];
  const url = await serve(world, (request, response) => {
    requests.push(request.url);
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401).end();
    readFile(join(folder, basename(request.url))).then(
      (content) => response.end(content),
      () => response.writeHead(404).end(),
    );
  });
  return { url, archives, requests };
}

/** Answers HTTP on loopback until the world ends. Returns its URL. */
export async function serve(world, answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
