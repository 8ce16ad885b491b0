// The ground that the other journeys stand on, tested without Fitout.

import assert from "node:assert/strict";
import { journey, json, ok } from "./support/index.js";

journey("the example workspace gives a kubeconfig that reaches the lab", async (world) => {
  await world.apply({ name: "dockyard" });
  await world.write(world.kubeconfig, await ok(world.terraform("output", "-raw", "kubeconfig")));

  assert.equal(await ok(world.kubectl("config", "current-context")), "dockyard\n");
  assert.match(await ok(world.kubectl("get", "nodes")), /^lab +Ready/m);
});

journey(
  "Helm installs the example chart from a repository, and its pods serve the message",
  async (world) => {
    const { url } = await world.repository();
    const settings = ["--set=replicas=2", "--set=message=Ahoy", "--wait", "--timeout=90s"];
    await ok(
      world.lab.helm(
        "install",
        "hello",
        "hello",
        "--repo",
        url,
        "-n=hello",
        "--create-namespace",
        ...settings,
      ),
    );

    const deployment = await json(world.lab.kubectl("get", "deployment/hello", "-n=hello", "-o=json"));
    assert.equal(deployment.status.readyReplicas, 2);
    const page = world.lab.kubectl("get", "--raw", "/api/v1/namespaces/hello/services/hello:http/proxy/");
    assert.equal(await ok(page), "Ahoy");
  },
);

journey("the example chart refuses an empty message", async (world) => {
  const { code, stderr } = await world.helm("template", world.chart, "--set=message=");

  assert.equal(code, 1);
  assert.match(stderr, /message is required/);
});

journey("the lab has no interface or route that leads out", async (world) => {
  const ip = (...args) => json(world.run("ip", ["-json", ...args]));

  // Pods hang on the bridge. Tunnel modules put an idle device of their own in every namespace.
  const links = (await ip("link")).filter((link) => link.master !== "lab0" && link.flags.includes("UP"));
  assert.deepEqual(
    links.map((link) => link.ifname),
    ["lo", "lab0"],
  );

  const routes = [...(await ip("-4", "route")), ...(await ip("-6", "route"))];
  const destinations = routes.filter((route) => route.dst !== "fe80::/64").map(({ dst, dev }) => [dst, dev]);
  assert.deepEqual(destinations, [["10.88.0.0/24", "lab0"]]);
});
