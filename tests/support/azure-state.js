// A state in which the lab is an AKS cluster, with what an add-on's recipe looks for.
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { ECHO, writeChart } from "./charts.js";
import { ok } from "./process.js";

export const PLANTED = "planted-in-state";

const resource = (type, name, attributes) => ({ mode: "managed", type, name, instances: [{ attributes }] });
const zone = (name) =>
  resource("azurerm_dns_zone", name, {
    id: `/subscriptions/S1/resourceGroups/dns/${name}`,
    name: `${name}.test`,
    resource_group_name: "dns",
  });

let serial = 0;

/** Writes the state, and returns its folder. */
export async function writeAzureState(world, outputs = {}) {
  const resources = [
    resource("azurerm_kubernetes_cluster", "this", {
      name: "fjord",
      location: "norwayeast",
      oidc_issuer_url: "https://issuer.invalid/",
      kube_config_raw: await readFile(process.env.FITOUT_LAB_KUBECONFIG, "utf8"),
    }),
    zone("shop"),
    zone("blog"),
    resource("azurerm_user_assigned_identity", "dns", { id: "/identities/dns", client_id: "client-of-dns" }),
    resource("azurerm_federated_identity_credential", "dns", {
      issuer: "https://issuer.invalid/",
      parent_id: "/identities/dns",
      subject: "system:serviceaccount:dns:external-dns",
    }),
  ];
  const all = {
    region: { value: "north" },
    ports: { value: [80, 443] },
    database: { value: PLANTED, sensitive: true },
    ...outputs,
  };
  const state = { version: 4, serial: ++serial, outputs: all, resources };
  return dirname(await world.write("azure/terraform.tfstate", JSON.stringify(state)));
}

export async function connectAzure(world) {
  const folder = await writeAzureState(world);
  await ok(world.fitout("connect", folder, "--use"));
  return folder;
}

/** A chart with the name and the settings that the ExternalDNS recipe knows. */
export function writeDnsChart(world) {
  const values = {
    provider: { name: "aws" },
    txtOwnerId: null,
    domainFilters: [],
    env: [],
    extraArgs: [],
    podLabels: {},
    serviceAccount: { name: "unnamed", annotations: {} },
    secretConfiguration: { enabled: false, mountPath: null, data: {} },
  };
  return writeChart(world, "external-dns", {
    "values.yaml": JSON.stringify(values),
    "templates/echo.yaml": ECHO,
    "templates/account.yaml": `apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson .Values.serviceAccount }}
`,
  });
}
