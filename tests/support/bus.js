import { fileURLToPath } from "node:url";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";

const CONFIG = fileURLToPath(new URL("session-bus.conf", import.meta.url));
const DAEMON = ["org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"];

/** A private D-Bus session. */
export class Bus {
  #world;

  static async start(world) {
    const args = [`--config-file=${CONFIG}`, `--address=unix:path=${world.root}/bus`, "--print-address"];
    const [, address] = await world.start("dbus-daemon", args).waitFor(/(.+)\n/);
    return new Bus(world, address);
  }

  constructor(world, address) {
    this.#world = world;
    this.address = address;
  }

  #busctl(...args) {
    return this.#world.start("busctl", [`--address=${this.address}`, "--json=short", ...args]);
  }

  /** Takes the words of `busctl call` and returns the reply's values. */
  async call(...words) {
    const reply = await ok(this.#busctl("--timeout=5", "call", "--", ...words.map(String)).ended);
    return reply ? JSON.parse(reply).data : [];
  }

  async names() {
    const [names] = await this.call(...DAEMON, "ListNames");
    return names;
  }

  /** Starts to record calls of one method. Returns a function that gives the arguments of each so far. */
  async record(iface, member) {
    const matches = [`interface=${iface},member=${member}`, "member=GetId"];
    const monitor = this.#busctl(...matches.map((match) => `--match=${match}`), "monitor");
    // It is listening once it has seen a call of ours.
    await eventually(async () => {
      await this.call(...DAEMON, "GetId");
      return monitor.stdout.includes("GetId");
    });
    return () => {
      const wholeLines = monitor.stdout.split("\n").slice(0, -1);
      const messages = wholeLines.map((line) => JSON.parse(line));
      return messages.filter((message) => message.member === member).map(({ payload }) => payload.data);
    };
  }
}
