// STS, IAM Identity Center, the EKS API, and the webhook with which EKS checks a token.

import { createHash, createHmac, randomUUID } from "node:crypto";
import { Service } from "./service.js";

export const ACCOUNT = "111122223333";
export const MFA_CODE = "123456";
export const roleArn = (name, account = ACCOUNT) => `arn:aws:iam::${account}:role/${name}`;

const KEYS = {
  AKIDOPS: `arn:aws:iam::${ACCOUNT}:user/ops`,
  AKIDINTERN: `arn:aws:iam::${ACCOUNT}:user/intern`,
  AKIDELSEWHERE: "arn:aws:iam::444455556666:user/guest",
};

export const keysOf = (id) => `aws_access_key_id = ${id}\naws_secret_access_key = secret-of-${id}\n`;
export const signedUrl = (token) =>
  new URL(Buffer.from(token.replace("k8s-aws-v1.", ""), "base64url").toString());

export class Aws extends Service {
  /** The users and roles that the cluster admits, by name. */
  admitted = new Set(["ops"]);
  /** What DescribeCluster says. */
  cluster;
  accessEntries = [];
  /** How far its clock is ahead, in milliseconds. */
  lead = 0;
  #callers = new Map(Object.entries(KEYS));
  #sessions = new Set();
  #isApproved = false;

  answer({ path, fields, headers }) {
    const caller = this.#callers.get(headers.authorization?.match(/Credential=(\w+)/)[1]);
    if (path === "/webhook") return { ...fields, status: this.#review(fields.spec.token) };
    if (fields.Action) return this.#sts(fields, caller);
    if (!path.startsWith("/clusters/")) return this.#portal(path, fields, headers["x-amz-sso_bearer_token"]);
    if (!this.cluster || !caller.includes(ACCOUNT)) return refusal(404, "ResourceNotFoundException");
    if (!path.endsWith("/access-entries")) return { cluster: this.cluster };
    const page = Number(fields.nextToken ?? 0);
    const nextToken = page + 1 < this.accessEntries.length ? String(page + 1) : undefined;
    return { accessEntries: this.accessEntries.slice(page, page + 1), nextToken };
  }

  /** Ends every sign-in to the portal, as time would. */
  endSessions() {
    this.#sessions.clear();
  }

  #review(token) {
    const arn = token.startsWith("k8s-aws-v1.") && this.#signer(signedUrl(token));
    if (!arn || !this.admitted.has(arn.split("/")[1])) return { authenticated: false };
    return { authenticated: true, user: { username: arn, groups: ["system:masters"] } };
  }

  /** Signature Version 4, worked out anew for the cluster's own name. */
  #signer({ protocol, host, pathname, searchParams: query }) {
    const [id, ...scope] = query.get("X-Amz-Credential").split("/");
    const [date, signature] = [query.get("X-Amz-Date"), query.get("X-Amz-Signature")];
    const signedAt = Date.parse(date.replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"));
    const isFresh = Math.abs(Date.now() + this.lead - signedAt) < 15 * 60_000;
    const hasSession = id in KEYS || query.get("X-Amz-Security-Token") === `session+of/${id}=`;
    if (!isFresh || !hasSession || `${protocol}//${host}` !== `https://sts.${scope[1]}.amazonaws.com`) return;
    query.delete("X-Amz-Signature");
    const pairs = [...query].map((pair) => pair.map(encodeURIComponent).join("=")).sort();
    const hash = (text) => createHash("sha256").update(text).digest("hex");
    const signedHeaders = `host:${host}\nx-k8s-aws-id:dock\n\nhost;x-k8s-aws-id`;
    const request = ["GET", pathname, pairs.join("&"), signedHeaders, hash("")].join("\n");
    const steps = [...scope, ["AWS4-HMAC-SHA256", date, scope.join("/"), hash(request)].join("\n")];
    const own = steps.reduce(
      (key, step) => createHmac("sha256", key).update(step).digest(),
      `AWS4secret-of-${id}`,
    );
    return own.toString("hex") === signature && this.#callers.get(id);
  }

  #assume(arn) {
    const id = `ASIA${this.#callers.size}`;
    this.#callers.set(id, `arn:aws:sts::${arn.split(":")[4]}:assumed-role/${arn.split("/").at(-1)}/session`);
    const expiration = Date.now() + this.lifetime * 1000;
    return {
      accessKeyId: id,
      secretAccessKey: `secret-of-${id}`,
      sessionToken: `session+of/${id}=`,
      expiration,
    };
  }

  #sts({ Action, RoleArn, TokenCode, ExternalId, WebIdentityToken }, caller) {
    const xml = (tags) =>
      Object.entries(tags)
        .map(([tag, value]) => `<${tag}>${typeof value === "object" ? xml(value) : value}</${tag}>`)
        .join("");
    const result = (tags) => xml({ [`${Action}Response`]: { [`${Action}Result`]: tags } });
    const denied = (Message) => [403, xml({ ErrorResponse: { Error: { Code: "AccessDenied", Message } } })];
    if (!caller && WebIdentityToken !== "from-ci") return denied("The security token is invalid.");
    if (Action === "GetCallerIdentity") return result({ Arn: caller });
    if (RoleArn.endsWith("guarded") && TokenCode !== MFA_CODE) return denied("The MFA code is wrong.");
    if (RoleArn.endsWith("partner") && ExternalId !== "agreed") return denied("The external id is wrong.");
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = this.#assume(RoleArn);
    const Expiration = new Date(expiration).toISOString();
    return result({
      Credentials: {
        AccessKeyId: accessKeyId,
        SecretAccessKey: secretAccessKey,
        SessionToken: sessionToken,
        Expiration,
      },
    });
  }

  #portal(path, fields, bearer) {
    switch (path) {
      case "/client/register":
        return { clientId: "client", clientSecret: "long-lived-client-secret" };
      case "/device_authorization":
        this.#isApproved = false;
        return {
          deviceCode: "device",
          userCode: "WXYZ-1234",
          interval: 1,
          verificationUriComplete: `${this.url}/approve`,
        };
      case "/approve":
        this.#isApproved = true;
        return {};
      case "/token": {
        if (fields.deviceCode && !this.#isApproved) return refusal(400, "AuthorizationPendingException");
        if (!fields.deviceCode && !this.#sessions.delete(fields.refreshToken))
          return refusal(400, "InvalidGrantException");
        const [accessToken, refreshToken] = [randomUUID(), `long-lived-${randomUUID()}`];
        this.#sessions.add(accessToken).add(refreshToken);
        return { accessToken, refreshToken, expiresIn: 3600 };
      }
      case "/logout":
        this.endSessions();
        return {};
      default:
        if (!this.#sessions.has(bearer)) return refusal(401, "UnauthorizedException");
        return { roleCredentials: this.#assume(roleArn(fields.role_name, fields.account_id)) };
    }
  }
}

function refusal(status, type) {
  return [status, { message: type }, { "x-amzn-errortype": type }];
}
