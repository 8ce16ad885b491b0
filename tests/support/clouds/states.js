// State as each cloud's provider writes it, for a cluster called dock.

import { ACCOUNT } from "./aws.js";
import { AKS_SERVER, CLIENT, TENANT } from "./azure.js";
import { labCa } from "./service.js";

export const EKS_ARN = `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/dock`;
export const AKS_ID =
  "/subscriptions/dock-sub/resourceGroups/dock/providers/Microsoft.ContainerService/managedClusters/dock";

export function resource(type, attributes, name = "this") {
  return { mode: "managed", type, name, instances: [{ attributes }] };
}

/** Returns the module's folder. */
export async function writeState(world, ...resources) {
  await world.write(
    "dock/terraform.tfstate",
    JSON.stringify({ version: 4, serial: 1, outputs: {}, resources }),
  );
  return `${world.home}/dock`;
}

export function eks(endpoint, more) {
  const certificate_authority = [{ data: labCa() }];
  return resource("aws_eks_cluster", {
    name: "dock",
    arn: EKS_ARN,
    endpoint,
    certificate_authority,
    ...more,
  });
}

export function gke(server, more) {
  const place = { name: "dock", project: "dock", location: "europe-west1", endpoint: new URL(server).host };
  return resource("google_container_cluster", {
    ...place,
    master_auth: [{ cluster_ca_certificate: labCa() }],
    ...more,
  });
}

/** By default, with managed Entra. */
export function aksKubeconfig(server, { user, cloud = "AzurePublicCloud" } = {}) {
  const flags = `--environment ${cloud} --server-id ${AKS_SERVER} --client-id ${CLIENT} --tenant-id ${TENANT}`;
  const args = `get-token ${flags} --login devicecode`.split(" ");
  const exec = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "kubelogin", args, env: null };
  return JSON.stringify({
    clusters: [{ name: "dock", cluster: { server, "certificate-authority-data": labCa() } }],
    users: [{ name: "clusterUser_dock_dock", user: user ?? { exec } }],
    contexts: [{ name: "dock", context: { cluster: "dock", user: "clusterUser_dock_dock" } }],
  });
}

export function aks(server, more) {
  const attributes = {
    name: "dock",
    id: AKS_ID,
    location: "westeurope",
    kube_config_raw: aksKubeconfig(server),
  };
  return resource("azurerm_kubernetes_cluster", { ...attributes, ...more });
}
