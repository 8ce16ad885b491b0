// What the stand-ins for the clouds' services share.

import { createSign, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, get } from "node:https";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";

/** A file of the lab's node, such as its CA. */
export const labFile = (name) => join(dirname(process.env.FITOUT_LAB_KUBECONFIG), name);
export const labCa = () => readFileSync(labFile("ca.crt"), "base64");
export const labTls = () => ({
  cert: readFileSync(labFile("server.crt")),
  key: readFileSync(labFile("server.key")),
});

export class Service {
  url;
  /** Each request so far, as `{ path, fields }`. */
  requests = [];
  /** How many of the next requests are throttled. */
  throttles = 0;
  /** Of the tokens that it issues, in seconds. */
  lifetime = 3600;

  /** `answer(request)` gives a body, or `[status, body, headers]`. */
  async listen(world) {
    const server = createServer(labTls(), async (incoming, outgoing) => {
      const { pathname: path, searchParams } = new URL(incoming.url, this.url);
      const body = await text(incoming);
      const sent = body.startsWith("{") ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
      const request = {
        path,
        fields: { ...Object.fromEntries(searchParams), ...sent },
        headers: incoming.headers,
      };
      this.requests.push(request);
      const busy = { "retry-after": "0", "x-amzn-errortype": "ThrottlingException" };
      const answer = this.throttles-- > 0 ? [429, { message: "Rate exceeded" }, busy] : this.answer(request);
      const [status, content, headers] = Array.isArray(answer) ? answer : [200, answer];
      outgoing
        .writeHead(status, headers)
        .end(typeof content === "string" ? content : JSON.stringify(content));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    world.defer(() => server.close().closeAllConnections());
    this.url = `https://127.0.0.1:${server.address().port}`;
    return this;
  }

  count(matches) {
    return this.requests.filter(matches).length;
  }
}

/** A service whose tokens an API server can check through OpenID Connect. */
export class Issuer extends Service {
  /** Whose tokens carry the group that may do everything. */
  admins = new Set();
  #keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  #serial = 0;

  token(sub, aud, issuer = this.url) {
    const exp = Math.floor(Date.now() / 1000) + this.lifetime;
    const groups = this.admins.has(sub) ? ["system:masters"] : [];
    const parts = [{ alg: "RS256" }, { iss: issuer, sub, aud, exp, groups, serial: this.#serial++ }];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${signed}.${createSign("sha256").update(signed).sign(this.#keys.privateKey, "base64url")}`;
  }

  discovery(path) {
    if (path === "/keys")
      return { keys: [{ ...this.#keys.publicKey.export({ format: "jwk" }), alg: "RS256" }] };
    if (path === "/.well-known/openid-configuration")
      return { issuer: this.url, jwks_uri: `${this.url}/keys` };
  }
}

export function claimsOf(token) {
  return JSON.parse(Buffer.from(token.split(".")[1], "base64url"));
}

/** Visits a page of a stand-in as a browser would, and follows its redirect. Resolves to the last status. */
export async function browse(url) {
  const [response] = await once(get(url, { ca: readFileSync(labFile("ca.crt")) }), "response");
  const next = response.resume().headers.location?.replace("localhost", "127.0.0.1");
  return next ? (await fetch(next)).status : response.statusCode;
}
