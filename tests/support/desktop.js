import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { Bus } from "./bus.js";
import { eventually } from "./eventually.js";
import { ok } from "./process.js";
import { Tray } from "./tray.js";

const NOTIFICATIONS = "org.freedesktop.Notifications";
const TRAY_HOST = "org.kde.StatusNotifierWatcher";

/** A screen with a window manager, and a session bus with a notification daemon and a tray. */
export class Desktop {
  #world;
  #notifyCalls;
  #trayHost;

  /** Also points the world's programs at the new desktop. */
  static async start(world, xvfbOptions) {
    // Only an abstract socket, which belongs to the lab's network: a socket file in /tmp could
    // replace that of the developer's own display.
    const display = `:${randomInt(1000, 30_000)}`;
    const options = "-displayfd 1 -nolisten unix -nolisten tcp -noreset -screen 0 1600x1000x24";
    await world.start("Xvfb", [display, ...options.split(" "), ...xvfbOptions]).waitFor(/\d+\n/);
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
    const trayHost = world.start("status-notifier-watcher");
    await eventually(() => ok(world.run("wmctrl", ["-m"])));
    for (const name of [NOTIFICATIONS, TRAY_HOST])
      await eventually(async () => (await bus.names()).includes(name));
    return new Desktop(world, bus, await bus.record(NOTIFICATIONS, "Notify"), trayHost);
  }

  constructor(world, bus, notifyCalls, trayHost) {
    this.#trayHost = trayHost;
    this.#world = world;
    this.#notifyCalls = notifyCalls;
    this.bus = bus;
    this.tray = new Tray(bus);
  }

  /** Every notification so far, oldest first, as `{ app, summary, body }`. */
  notifications() {
    return this.#notifyCalls().map(([app, , , summary, body]) => ({ app, summary, body }));
  }

  /** Waits for a notification with this summary, and returns it. */
  notified(summary, options) {
    return eventually(() => {
      const all = this.notifications();
      return (
        all.find((each) => each.summary === summary) ??
        assert.fail(`No "${summary}" in ${JSON.stringify(all)}`)
      );
    }, options);
  }

  /** Makes this a desktop with no tray, as stock GNOME is. */
  async removeTray() {
    await this.#trayHost.stop();
    await eventually(async () => !(await this.bus.names()).includes(TRAY_HOST));
  }

  /** Waits for a window to be on the screen, and returns it. */
  window(title = "Fitout") {
    return eventually(async () => {
      const windows = await this.windows();
      const found = windows.find((window) => window.title === title);
      return found ?? assert.fail(`No window "${title}" among ${JSON.stringify(windows)}`);
    });
  }

  /** The title of the window that has the keyboard. */
  async focused() {
    return (await this.xdotool("getactivewindow", "getwindowname")).trim();
  }

  /** Puts text on the clipboard, for as long as the returned program runs. */
  async copy(text) {
    const clipboard = ["-selection", "clipboard"];
    const owner = this.#world.start("xclip", [...clipboard, "-quiet"], { input: text });
    await eventually(async () => (await ok(this.#world.run("xclip", [...clipboard, "-o"]))) === text);
    return owner;
  }

  /** The windows on the screen, as `{ id, title }`. */
  async windows() {
    const list = await eventually(() => ok(this.#world.run("wmctrl", ["-l"])));
    return [...list.matchAll(/^(0x\w+) +\S+ +\S+ (.*)$/gm)].map(([, id, title]) => ({ id, title }));
  }

  /** Presses a window's close button, and waits for it to leave the screen. */
  async closeWindow(title = "Fitout") {
    const { id } = await this.window(title);
    await ok(this.#world.run("wmctrl", ["-i", "-c", id]));
    await this.#waitUntilGone(id);
  }

  /** Answers the native dialog that asks for a file or a folder. */
  async choosePath(path) {
    // The dialog opens on Recent, where it accepts no folder. Delete drops what completion has added.
    await this.#answerDialog(path, ["alt+Home", "ctrl+l", "ctrl+a", "ctrl+v", "Delete", "Return"]);
  }

  async #answerDialog(path, keys) {
    const { id } = await eventually(async () => {
      const [, ...later] = await this.windows();
      assert(later.length > 0, "No dialog has opened");
      return later.at(-1);
    });
    // Pasted, since typed text races with the dialog's completion.
    const owner = await this.copy(path);
    await eventually(async () => {
      await this.xdotool("windowactivate", "--sync", id, "key", "--delay", "400", ...keys);
      await this.#waitUntilGone(id, { timeout: 5000 });
    });
    await owner.stop();
  }

  /** Answers the native dialog that asks where to save. */
  async saveAs(path) {
    await this.#answerDialog(path, ["ctrl+a", "ctrl+v", "Return"]);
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
