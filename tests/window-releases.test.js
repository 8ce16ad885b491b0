// Inspecting and repairing releases in the real window.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { chartOf, claim, configMap, deployment, hookJob, writeChart } from "./support/charts.js";
import { eventually, journey, json, ok } from "./support/index.js";
import { useLab } from "./support/kubeconfigs.js";
import {
  backToList,
  edit,
  exists,
  inDialog,
  killHelm,
  openRelease,
  openReleases,
  rowOf,
  statuses,
  tab,
} from "./support/releases.js";

const NO_IMAGE = deployment("no-image", { container: { image: "lab.invalid/missing:1" } });
/** Its first run ends as soon as `condition` holds, and a first restart follows at once. */
function crashesOnce(name, condition) {
  const second = "test -e /state/tried && echo second try && exec sleep 600";
  return deployment(name, {
    script: `${second}; touch /state/tried; echo first try; until ${condition}; do sleep 0.2; done; echo giving up; exit 1`,
    volumes: [{ name: "state", emptyDir: {} }],
    container: { volumeMounts: [{ name: "state", mountPath: "/state" }] },
  });
}

journey(
  "a crash loop, a failed pull and a failed hook are each explained on the first screen",
  async (world) => {
    await useLab(world, { lab: { namespace: "trouble" } });
    await ok(world.kubectl("create", "namespace", "trouble"));
    const script = "echo starting; echo cannot log in with {{ .Values.password }}; exit 7";
    const install = async (name, ...objects) =>
      world.helm("install", name, await chartOf(world, name, ...objects), "--set=password=open-sesame");
    await ok(
      install(
        "crashing",
        deployment("crashing", { script }),
        crashesOnce("once", "true"),
        crashesOnce("later", "test -e /state/crash"),
      ),
    );
    await ok(install("pulling", NO_IMAGE, NO_IMAGE.replaceAll("no-image", "twin")));
    await ok(install("calm", configMap({ name: "calm" })));
    assert.equal(
      (await install("hooked", hookJob("migrate", "pre-install", "echo no such table; exit 4"))).code,
      1,
    );

    const window = await openReleases(world);
    await eventually(async () =>
      assert.match(await window.text(rowOf("crashing")), /CrashLoopBackOff\s+Deployed/),
    );
    await eventually(async () =>
      assert.match(await window.text(rowOf("pulling")), /ImagePull\w*\s+Deployed/),
    );
    const names = () => window.texts({ css: "td:first-child .truncate", within: { label: "Releases" } });
    await eventually(async () => assert.deepEqual(await names(), ["hooked", "crashing", "pulling", "calm"]));
    await window.click({ css: "th button", text: "Name" });
    await eventually(async () => assert.deepEqual(await names(), ["calm", "crashing", "hooked", "pulling"]));

    await openRelease(window, "pulling");
    await window.find("Cannot pull the image lab.invalid/missing:1.");
    await window.find(/Failed to pull image/);
    await window.find("Likewise: Deployment twin");
    await window.click("View events");
    await window.find({ css: "li", text: /^Failed Pod no-image-.*Failed to pull image/ });

    await backToList(window);
    await openRelease(window, "hooked");
    await window.find(/Job migrate \(pre-install hook\)/);
    await window.find(/exited with code 4/);
    await window.find("no such table");

    await backToList(window);
    await openRelease(window, "crashing");
    await window.find(/Container main exited with code 7, and has restarted/);
    await window.find(/cannot log in with •+/);
    await window.click("View logs");
    const logOf = (pod, expected) =>
      eventually(async () => {
        const lines = await window.texts({
          css: "div",
          text: new RegExp(`${pod}-`),
          within: { label: "Logs" },
        });
        assert.deepEqual(
          lines.map((line) => line.replace(/.*\/main\s*/, "").replace(/run\s*/, "run: ")),
          expected,
        );
      });
    const restarted = ["previous run: first try", "previous run: giving up", "second try"];
    await logOf("once", restarted);
    await logOf("later", ["first try"]);
    // The crash may take this command with it.
    await world.kubectl("exec", "deployment/later", "--", "touch", "/state/crash");
    await logOf("later", restarted);
    await window.find(/starting/);
    await window.type({ label: "Filter lines" }, "log in");
    await window.gone(/starting/);
    assert.match(await window.text({ label: "Logs" }), /cannot log in with •+/);
  },
);

journey(
  "outside changes show by themselves, and a release is compared, reached and repaired",
  async (world) => {
    await useLab(world, { lab: { namespace: "shop" }, mirror: {} });
    await ok(
      world.helm("install", "web", world.chart, "--create-namespace", "--set=message=first", "--wait"),
    );
    const window = await openReleases(world);
    await openRelease(window, "web");

    await window.click("Forward port");
    const address = await window.text({ css: "code", text: /^127\.0\.0\.1:\d+$/ });
    await eventually(async () => assert.match(await (await fetch(`http://${address}/`)).text(), /first/));

    await ok(world.helm("upgrade", "web", world.chart, "--set=message=second"));
    await window.find(/revision 2$/);
    await eventually(async () => assert.match(await (await fetch(`http://${address}/`)).text(), /second/));
    await window.click("Stop forwarding");
    await eventually(() => assert.rejects(fetch(`http://${address}/`)));

    await edit(world, "configmap/web", "s/message: .*/message: by hand/");
    await window.find("1 object changed outside Helm");
    await window.click("View drift");
    await window.find(/Changed by kubectl-edit/);
    await window.click("Reapply the release…");
    await window.find(/It overwrites changes made outside Helm: data.message/);
    await window.click(inDialog("Reapply"));
    await window.click(inDialog("Done"));
    await window.find("No drift");

    await window.click(tab("Values"));
    await window.click({ label: "Values to show" });
    await window.press("ArrowDown", "Enter");
    await eventually(async () =>
      assert.deepEqual(await window.texts({ css: ".cm-marked" }), ["message: second"]),
    );

    await window.click(tab("History"));
    await window.click({ label: "Changes in revision 2" });
    await window.find({ css: "[data-sign='+']", text: "message: second" });
    await window.click({ label: "Back to the history" });
    await window.click({ label: "Roll back to revision 1…" });
    await window.find({ css: "[data-sign='+']", text: "message: first" });
    await window.click(inDialog("Roll back"));
    await window.find(inDialog("Rolled back web"));
    await window.click(inDialog("Done"));
    assert.deepEqual(await json(world.helm("get", "values", "web", "-o=json")), { message: "first" });

    await backToList(window);
    await window.click({ label: "Compare with other clusters" });
    await window.click({ text: "mirror", within: { label: "Contexts to compare" } });
    await window.find({ css: "tr", text: "web hello 0.1.0 0.1.0" });
    await window.click({ text: "web", within: { label: "Chart versions" } });

    await window.click({ label: "More actions" });
    await window.click("Uninstall…");
    await window.find({ css: "button:disabled", text: "Uninstall" });
    await window.type({ label: /Type web to confirm/ }, "web\n");
    await window.find(inDialog("Uninstalled web"));
    await window.click(inDialog("Done"));
    await window.find("No releases yet");
  },
);

journey(
  "a killed Helm is recovered from in the window, and a recorded source offers its update",
  async (world) => {
    await useLab(world, { lab: { namespace: "stuck" } });
    await ok(world.kubectl("create", "namespace", "stuck"));
    const versions = await Promise.all(
      ["1.0.0", "1.1.0"].map((version) => writeChart(world, "echo", undefined, version)),
    );
    const { url } = await world.repository(versions);
    await ok(world.fitout("install", "old", "echo", `--repo=${url}`, "--version=1.0.0", "--yes"));
    await killHelm(
      world,
      ["install", "web", await chartOf(world, "v1", NO_IMAGE), "--wait"],
      ["deployment/no-image"],
    );

    const window = await openReleases(world);
    await window.find({ text: "↑ 1.1.0", within: rowOf("old") });
    await openRelease(window, "web");
    async function recover(way) {
      await window.click("Recover…");
      await window.find({ css: "label:has(:checked)", text: way });
      await window.click(inDialog("Recover"));
      await window.find(inDialog("Recovered web"));
      await window.click(inDialog("Done"));
    }
    await recover(/Finish the install/);

    const next = await chartOf(world, "v2", NO_IMAGE, claim("uploads", "none"));
    await killHelm(world, ["upgrade", "web", next, "--wait"], ["pvc/uploads"]);
    await window.find("Revision 3 is pending-upgrade");
    await recover(/Roll back to revision 2/);
    assert.deepEqual(await statuses(world, "web"), ["failed", "superseded", "failed", "deployed"]);
    assert.ok(await exists(world, "pvc/uploads"));

    await backToList(window);
    await openRelease(window, "old");
    await window.click("Update to 1.1.0…");
    await window.find("Continue to values");
  },
);

journey(
  "changing a release that Flux or Terraform manages warns first, and Helm 2 is only listed",
  async (world) => {
    await useLab(world, { lab: { namespace: "managed" } });
    await ok(world.kubectl("create", "namespace", "managed"));
    const labels = {
      "helm.toolkit.fluxcd.io/name": "shop",
      "helm.toolkit.fluxcd.io/namespace": "flux-system",
    };
    await ok(
      world.helm("install", "fluxed", await chartOf(world, "fluxed", configMap({ name: "fluxed", labels }))),
    );

    const tiller = { OWNER: "TILLER", NAME: "old", STATUS: "DEPLOYED", VERSION: "1" };
    await ok(
      world.run("kubectl", ["create", "-f", "-"], { input: configMap({ name: "old.v1", labels: tiller }) }),
    );

    const mirror = join(process.env.FITOUT_EXPORT_TOOLS, "plugins");
    await world.write(
      ".terraformrc",
      `provider_installation {\n  filesystem_mirror { path = "${mirror}" }\n}\n`,
    );
    const web = { name: "web", namespace: "managed", chart: await writeChart(world, "echo") };
    const cwd = dirname(
      await world.write("addons/main.tf.json", JSON.stringify({ resource: { helm_release: { web } } })),
    );
    const env = { KUBE_CONFIG_PATH: world.kubeconfig };
    for (const args of [["init"], ["apply", "-auto-approve"]])
      await ok(world.run("terraform", args, { cwd, env }));

    const window = await openReleases(world, { args: [cwd] });
    await window.find({ text: "Terraform", within: rowOf("web") });
    for (const [name, warning] of [
      ["web", /Terraform manages “web” through helm_release.web/],
      ["fluxed", /Flux manages “fluxed” through the HelmRelease flux-system\/shop/],
    ]) {
      await openRelease(window, name);
      for (const action of ["Uninstall…", "Edit values…"]) {
        await window.click({ label: "More actions" });
        await window.click(action);
        await window.find(inDialog(warning));
        await window.click(inDialog("Cancel"));
        await window.gone({ css: "[role=dialog]" });
      }
      await backToList(window);
    }
    await openRelease(window, "old");
    await window.find("helm 2to3 convert old --tiller-ns managed");

    await backToList(window);
    await openRelease(window, "web");
    await window.click("Upgrade…");
    await window.click(inDialog("Change it anyway"));
    await window.find("Where did web come from?");
  },
);

journey("production asks for its name, and closing the window ends no repair", async (world) => {
  await useLab(world, { lab: { namespace: "gated" } });
  await ok(world.fitout("contexts", "production", "lab"));
  // Its pod waits for a ConfigMap, so the rollback runs for as long as the test wants.
  const gated = deployment("gated", { container: { envFrom: [{ configMapRef: { name: "open" } }] } });
  await ok(world.helm("install", "web", await chartOf(world, "v1", gated), "--create-namespace"));
  await ok(world.helm("upgrade", "web", await writeChart(world, "v2")));
  const window = await openReleases(world);
  const desktop = await world.desktop();
  await openRelease(window, "web");
  await window.click({ label: "More actions" });
  await window.click("Roll back…");
  await window.find({ label: /Type lab to confirm/ });
  await window.find({ css: "button:disabled", text: "Roll back" });
  await window.type({ label: /Type lab to confirm/ }, "lab\n");
  await window.find(inDialog(/configmap "open" not found/));

  await desktop.tray.find("Rolling back web on lab…");
  await desktop.closeWindow();
  await ok(world.kubectl("create", "configmap", "open"));
  await desktop.notified("Rolled back web", { timeout: 90_000 });
  assert.deepEqual(await statuses(world, "web"), ["superseded", "superseded", "deployed"]);
});
