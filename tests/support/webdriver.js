import { once } from "node:events";
import { createServer } from "node:net";
import { eventually } from "./eventually.js";

const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE007",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: "\uE00D",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
};

/** A W3C WebDriver session with a program that WebKitWebDriver starts. */
export class Session {
  #url;

  static async start(world, { binary, args, env }) {
    const port = await freePort();
    const automation = { TAURI_AUTOMATION: "true", TAURI_WEBVIEW_AUTOMATION: "true" };
    const driver = world.start("WebKitWebDriver", [`--port=${port}`], { env: { ...automation, ...env } });
    const url = `http://127.0.0.1:${port}`;
    try {
      await eventually(() => request("GET", `${url}/status`));
      const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary, args } } };
      const { sessionId } = await request("POST", `${url}/session`, { capabilities });
      return new Session(driver, `${url}/session/${sessionId}`);
    } catch (cause) {
      throw new Error(`${binary} opened no window:\n${driver.stdout}${driver.stderr}`, { cause });
    }
  }

  constructor(driver, url) {
    /** The program is the driver's child: it shares its output and its process group. */
    this.driver = driver;
    this.#url = url;
  }

  get(path) {
    return request("GET", `${this.#url}/${path}`);
  }

  post(path, body = {}) {
    return request("POST", `${this.#url}/${path}`, body);
  }
}

/** The path of the element that a script returned. */
export function elementPath(reference) {
  return `element/${reference["element-6066-11e4-a52e-4f735466cecf"]}`;
}

/** The actions that press a chord such as `Control+k`. */
export function chordActions(chord) {
  const values = chord.split(/\+(?=.)/).map((key) => KEYS[key] ?? key);
  const actions = [
    ...values.map((value) => ({ type: "keyDown", value })),
    ...values.toReversed().map((value) => ({ type: "keyUp", value })),
  ];
  return { actions: [{ type: "key", id: "keyboard", actions }] };
}

async function request(method, url, body) {
  const signal = AbortSignal.timeout(60_000);
  const response = await fetch(url, { method, body: body && JSON.stringify(body), signal });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebDriver: ${value.error}: ${value.message}`);
  return value;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
