// A workspace with a stack: a chart that brings a CRD, a manifest and a chart that use it, and a gate.
import { join } from "node:path";
import { buoyCrd, deployment, ECHO, hook, object, writeChart } from "./charts.js";
import { json, ok } from "./process.js";

export const PASSWORD = "correct-horse-battery";

const OUTPUTS = `variable "zone" { default = "one.test" }
output "zone" { value = var.zone }
output "ports" { value = [80, 443] }
output "login" {
  value     = "${PASSWORD}"
  sensitive = true
}
resource "terraform_data" "subnet" {
  for_each = toset(["10.0.1.0/24", "10.0.2.0/24"])
  input    = "subnet of \${each.key}"
}
`;

export const STACK = `# The shop's add-ons.
version: 1
releases:
  - name: shop
    namespace: shop
    chart: ../charts/shop-1.0.0
    needs: [buoys, marker]
    valuesFiles: [shop.yaml]
    values:
      host: shop.\${tf:output.zone}
      login: \${tf:output.login}
  - name: buoys
    namespace: marine
    chart: ../charts/buoys-1.0.0
  - name: echo
    namespace: shop
    chart: ../charts/echo-1.0.0
    values:
      cluster: \${cluster:name}
      ports: \${tf:output.ports}
      subnet: \${tf:terraform_data.subnet["10.0.2.0/24"].output}
manifests:
  - name: marker
    namespace: shop
    file: marker.yaml
    needs: [buoys]
`;

const buoy = (name, zone) =>
  `apiVersion: test.invalid/v1\nkind: Buoy\nmetadata: {name: ${name}}\nzone: ${zone}\n`;

/** A hook that fails until `openGate`. */
export function gate() {
  const env = [
    { name: "OPEN", valueFrom: { configMapKeyRef: { name: "gate", key: "open", optional: true } } },
  ];
  const main = {
    name: "main",
    image: "lab.invalid/busybox:1",
    command: ["sh", "-c", 'test -n "$OPEN"'],
    env,
  };
  const template = { spec: { restartPolicy: "Never", containers: [main] } };
  return object("batch/v1", "Job", hook("gate", "pre-install,pre-upgrade"), {
    spec: { backoffLimit: 0, template },
  });
}

export function openGate(world, namespace) {
  return ok(world.lab.kubectl("create", "configmap", "gate", "-n", namespace, "--from-literal=open=yes"));
}

/** Writes the stack and all that it names. `operator` holds further files of the chart that brings the CRD. */
export async function writeStack(world, { stack = STACK, operator } = {}) {
  world.defer(() => world.lab.kubectl("delete", "crd", "buoys.test.invalid", "--ignore-not-found"));
  world.defer(() => world.lab.kubectl("delete", "lease", "fitout-stack", "--ignore-not-found"));
  await writeChart(world, "echo");
  await writeChart(world, "shop", {
    "templates/echo.yaml": ECHO,
    "templates/buoy.yaml": buoy("shop", "none"),
  });
  await writeChart(world, "buoys", {
    "templates/crd.yaml": buoyCrd({ zone: { type: "string" } }),
    "templates/operator.yaml": deployment("operator"),
    ...operator,
  });
  await world.write("infra/more.tf", OUTPUTS);
  await world.write("infra/shop.yaml", "replicas: 2\n");
  await world.write("infra/marker.yaml", buoy("marker", `\${tf:output.zone}`));
  return world.write("infra/fitout.yaml", stack);
}

/** Files for `operator` that leave its chart no pod to run. */
export const NO_PODS = { "templates/gate.yaml": "", "templates/operator.yaml": "" };

/** Starts `fitout` in the workspace. */
export function inWorkspace(world, args, env) {
  return world.start(join(process.env.FITOUT_BIN, "fitout"), args, { cwd: world.workspace, env });
}

export const fitout = (world, ...args) => inWorkspace(world, args).ended;

/** The values that a release of `ECHO` was rendered with. */
export async function valuesOf(world, namespace, name, cluster = world.lab) {
  const { binaryData } = await json(cluster.kubectl("get", "configmap", name, "-n", namespace, "-o=json"));
  return JSON.parse(Buffer.from(binaryData.values, "base64"));
}

/** Such as `{ shop: "1 deployed" }`. */
export async function revisions(world, cluster = world.lab) {
  const all = await json(cluster.helm("list", "-A", "-o", "json"));
  return Object.fromEntries(all.map(({ name, revision, status }) => [name, `${revision} ${status}`]));
}

export function destroyCluster(world) {
  return ok(world.terraform("destroy", "-auto-approve", "-no-color"));
}

/** A step in the window's graph, whose status begins with these words. */
export function stepNode(name, status) {
  return { css: "[aria-pressed]", text: new RegExp(`^${name} ${status}`) };
}
