import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { Bus } from "./bus.js";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";
import { Tray } from "./tray.js";

const NOTIFICATIONS = "org.freedesktop.Notifications";

/** A screen with a window manager, and a session bus with a notification daemon. */
export class Desktop {
  #world;
  #notifyCalls;

  /** Also points the world's programs at the new desktop. */
  static async start(world) {
    // Only an abstract socket, which belongs to the lab's network: a socket file in /tmp could
    // replace that of the developer's own display.
    const display = `:${randomInt(1000, 30_000)}`;
    const options = "-displayfd 1 -nolisten unix -nolisten tcp -noreset -screen 0 1600x1000x24";
    await world.start("Xvfb", [display, ...options.split(" ")]).waitFor(/\d+\n/);
    const bus = await Bus.start(world);
    Object.assign(world.env, {
      DISPLAY: display,
      DBUS_SESSION_BUS_ADDRESS: bus.address,
      DBUS_SYSTEM_BUS_ADDRESS: bus.address,
      GDK_BACKEND: "x11",
      GSETTINGS_BACKEND: "memory",
      GTK_IM_MODULE: "gtk-im-context-simple",
      NO_AT_BRIDGE: "1",
      LC_ALL: "C.UTF-8",
    });

    world.start("openbox", ["--sm-disable"]);
    world.start("dunst");
    await eventually(() => ok(world.run("wmctrl", ["-m"])));
    await eventually(async () => (await bus.names()).includes(NOTIFICATIONS));
    return new Desktop(world, bus, await bus.record(NOTIFICATIONS, "Notify"));
  }

  constructor(world, bus, notifyCalls) {
    this.#world = world;
    this.#notifyCalls = notifyCalls;
    this.bus = bus;
    this.tray = new Tray(bus);
  }

  /** Every notification so far, oldest first, as `{ app, summary, body }`. */
  notifications() {
    return this.#notifyCalls().map(([app, , , summary, body]) => ({ app, summary, body }));
  }

  /** The windows on the screen, as `{ id, title }`. */
  async windows() {
    const list = await eventually(() => ok(this.#world.run("wmctrl", ["-l"])));
    return [...list.matchAll(/^(0x\w+) +\S+ +\S+ (.*)$/gm)].map(([, id, title]) => ({ id, title }));
  }

  /** Presses a window's close button, and waits for it to leave the screen. */
  async closeWindow(title = "Fitout") {
    const { id } = await eventually(async () => {
      const windows = await this.windows();
      const found = windows.find((window) => window.title === title);
      assert(found, `No window "${title}" among ${JSON.stringify(windows)}`);
      return found;
    });
    await ok(this.#world.run("wmctrl", ["-i", "-c", id]));
    await this.#waitUntilGone(id);
  }

  /** Answers the native dialog that asks for a file or a folder. */
  async choosePath(path) {
    const { id } = await eventually(async () => {
      const [, ...later] = await this.windows();
      assert(later.length > 0, "No dialog has opened");
      return later.at(-1);
    });
    // Pasted, since typed text races with the dialog's completion.
    const clipboard = ["-selection", "clipboard"];
    const owner = this.#world.start("xclip", [...clipboard, "-quiet"], { input: path });
    await eventually(async () => (await ok(this.#world.run("xclip", [...clipboard, "-o"]))) === path);

    // The dialog opens on Recent, where it accepts no folder. Delete drops what completion has added.
    const keys = ["alt+Home", "ctrl+l", "ctrl+a", "ctrl+v", "Delete", "Return"];
    await eventually(async () => {
      await this.xdotool("windowactivate", "--sync", id, "key", "--delay", "400", ...keys);
      await this.#waitUntilGone(id, { timeout: 5000 });
    });
    await owner.stop();
  }

  /** Sends real key presses and pointer events. */
  xdotool(...args) {
    return ok(this.#world.run("xdotool", args));
  }

  #waitUntilGone(id, options) {
    return eventually(async () => {
      const window = (await this.windows()).find((window) => window.id === id);
      assert(!window, `"${window?.title}" is still on the screen`);
    }, options);
  }
}
