import { once } from "node:events";
import { mkdtemp, readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { ok } from "./process.js";

/**
 * Has Helm package and index chart folders, and serves the result on loopback.
 *
 * @returns `url`; `archives`, the packaged files; `requests`, the paths asked for so far.
 */
export async function serveRepository(world, charts) {
  const folder = await mkdtemp(join(world.root, "repository-"));
  await ok(world.helm("package", ...charts, "--destination", folder));
  const archives = (await readdir(folder)).map((name) => join(folder, name));
  await ok(world.helm("repo", "index", folder));

  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    readFile(join(folder, basename(request.url))).then(
      (content) => response.end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, archives, requests };
}
