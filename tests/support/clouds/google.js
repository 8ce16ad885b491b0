// Google's token endpoint, impersonation, and the GKE API.

import { createVerify, generateKeyPairSync } from "node:crypto";
import { claimsOf, Issuer } from "./service.js";

export const GKE_AUDIENCE = "gke";
export const ROBOT = "robot@dock.iam.gserviceaccount.com";

export class Google extends Issuer {
  admins = new Set(["ops@lab.invalid", ROBOT]);
  /** The users whose sign-in has expired. */
  expired = new Set();
  /** What clusters.get says. */
  cluster;
  #robot = generateKeyPairSync("rsa", { modulusLength: 2048 });

  /** The credentials file that gcloud keeps for a user. */
  userFile(user) {
    return JSON.stringify({
      type: "authorized_user",
      client_id: "id",
      client_secret: "x",
      refresh_token: `long-lived ${user}`,
    });
  }

  keyFile() {
    const private_key = this.#robot.privateKey.export({ type: "pkcs8", format: "pem" });
    return JSON.stringify({ type: "service_account", client_email: ROBOT, private_key });
  }

  answer({ path, fields, headers }) {
    if (path === "/token") {
      const user = fields.assertion ? this.#signer(fields.assertion) : fields.refresh_token.split(" ")[1];
      if (!user || this.expired.has(user))
        return [400, { error: "invalid_grant", error_description: "invalid_rapt" }];
      return { access_token: this.token(user, GKE_AUDIENCE), expires_in: this.lifetime };
    }
    if (!path.startsWith("/v1/")) return this.discovery(path);
    if (!this.admins.has(claimsOf(headers.authorization).sub))
      return [403, { error: { message: "Permission denied." } }];
    const [, account] = path.match(/serviceAccounts\/(.+):generateAccessToken/) ?? [];
    if (!account) return this.cluster ?? [404, { error: { message: `Not found: ${path}.` } }];
    return {
      accessToken: this.token(account, GKE_AUDIENCE),
      expireTime: new Date(Date.now() + this.lifetime * 1000),
    };
  }

  #signer(assertion) {
    const { iss, aud, scope } = claimsOf(assertion);
    const [, signed, signature] = assertion.match(/(.*)\.(.*)/);
    const isSigned = createVerify("sha256")
      .update(signed)
      .verify(this.#robot.publicKey, signature, "base64url");
    return isSigned && aud === `${this.url}/token` && scope.includes("userinfo.email") && iss;
  }
}
