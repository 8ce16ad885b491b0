// Entra, and Azure Resource Manager.

import { createHash, randomUUID } from "node:crypto";
import { claimsOf, Issuer } from "./service.js";

export const AKS_SERVER = "6dae42f8-4368-4678-94ff-3960e28e3630";
export const TENANT = "dock-tenant";
/** The public client that the cluster's kubeconfig names. */
export const CLIENT = "dock-client";
const PUBLIC_CLIENTS = [CLIENT, "80faf920-1908-4b52-b5ef-a8e7bedfc67a"];

export class Azure extends Issuer {
  admins = new Set(["ops@lab.invalid", "deployer"]);
  /** Who approves sign-ins in the browser. */
  user = "ops@lab.invalid";
  /** What ARM says: `{ properties, kubeconfig }`. */
  cluster;
  /** The audience that ARM takes, which differs from cloud to cloud. */
  manager = "https://management.azure.com";
  #grants = new Map();
  #challenge;

  answer({ path, fields, headers }) {
    if (path.startsWith("/subscriptions/")) return this.#manager(path, headers.authorization);
    if (path === "/approve") return this.#grants.set("device", this.user) && {};
    const [, tenant, endpoint] = path.match(/^\/(.+)\/oauth2\/v2.0\/(.+)/) ?? [];
    if (!endpoint) return this.discovery(path);
    if (fields.grant_type !== "client_credentials" && !PUBLIC_CLIENTS.includes(fields.client_id))
      return refusal("invalid_client");
    if (endpoint === "token") return this.#redeem(tenant, fields);
    if (endpoint === "devicecode") {
      return {
        device_code: "device",
        user_code: "ABCD1234",
        verification_uri: `${this.url}/approve`,
        interval: 1,
      };
    }
    this.#challenge = fields.code_challenge;
    return [
      302,
      {},
      { location: `${fields.redirect_uri}/?code=${this.#grant(this.user)}&state=${fields.state}` },
    ];
  }

  /** What `az account get-access-token` prints. */
  printedByAz(user) {
    return JSON.stringify({
      accessToken: this.token(user, AKS_SERVER),
      expires_on: 4e9,
      tokenType: "Bearer",
    });
  }

  #grant(user) {
    const grant = `long-lived-${randomUUID()}`;
    this.#grants.set(grant, user);
    return grant;
  }

  #redeem(
    tenant,
    { client_id, client_secret, client_assertion, scope = `${AKS_SERVER}/.default`, ...fields },
  ) {
    const issue = (user) => ({
      access_token: this.token(
        user,
        scope.split("/.default")[0],
        tenant === TENANT ? this.url : `${this.url}/${tenant}`,
      ),
      token_type: "Bearer",
      expires_in: this.lifetime,
      ext_expires_in: this.lifetime,
    });
    if (fields.grant_type === "client_credentials") {
      return (client_secret ?? client_assertion) === `secret-of-${client_id}`
        ? issue(client_id)
        : refusal("invalid_client");
    }
    const grant = fields.code ?? fields.device_code ?? fields.refresh_token;
    const user = this.#grants.get(grant);
    if (!user) return refusal(fields.device_code ? "authorization_pending" : "invalid_grant");
    if (
      fields.code &&
      createHash("sha256").update(fields.code_verifier).digest("base64url") !== this.#challenge
    ) {
      return refusal("invalid_grant");
    }
    this.#grants.delete(grant);
    return { ...issue(user), refresh_token: this.#grant(user) };
  }

  #manager(path, authorization) {
    if (claimsOf(authorization).aud !== this.manager) return [401, { error: { message: "Audience" } }];
    if (!path.endsWith("/listClusterUserCredential")) return { properties: this.cluster.properties };
    return { kubeconfigs: [{ value: btoa(this.cluster.kubeconfig) }] };
  }
}

function refusal(error) {
  return [400, { error, error_description: `AADSTS0: ${error}.\r\nTrace ID: 0`, error_codes: [0] }];
}
