import assert from "node:assert/strict";
import { eventually } from "./eventually.js";

const INDICATORS = "/org/ayatana/NotificationItem";
const MENU = "com.canonical.dbusmenu";

/** The app's tray menu, read and clicked over D-Bus as a desktop's panel does it. */
export class Tray {
  #bus;

  constructor(bus) {
    this.#bus = bus;
  }

  /**
   * The menu now, without its separators: `{ id, label, enabled, checked, items }` for each entry.
   * `checked` is undefined for an entry that has no check mark.
   */
  async items() {
    return this.#read(await eventually(() => this.#locate()));
  }

  /** Waits for the entry at a path of labels (strings or patterns), and clicks it. */
  async click(...path) {
    await eventually(async () => {
      const menu = await this.#locate();
      let entry = { items: await this.#read(menu) };
      for (const wanted of path) {
        const { items } = entry;
        entry = items.find(({ label }) => (wanted instanceof RegExp ? wanted.test(label) : label === wanted));
        assert(entry?.enabled, `No enabled "${wanted}" among: ${items.map(({ label }) => label).join(", ")}`);
      }
      await this.#bus.call(...menu, "Event", "isvu", entry.id, "clicked", "i", 0, 0).catch((error) => {
        // Quit may end the app before it has answered.
        if (!/disconnected|Remote peer/i.test(error.message)) throw error;
      });
    });
  }

  /** With no panel to register with, the menu is found by asking each client of the bus. */
  async #locate() {
    const clients = (await this.#bus.names()).filter((name) => name.startsWith(":"));
    const offers = clients.map(async (client) => {
      const [xml] = await this.#bus.call(
        client,
        INDICATORS,
        "org.freedesktop.DBus.Introspectable",
        "Introspect",
      );
      const [, indicator] = xml.match(/<node name="(\w+)"/);
      return [client, `${INDICATORS}/${indicator}/Menu`, MENU];
    });
    return Promise.any(offers).catch(() => assert.fail("No program has a tray icon"));
  }

  async #read(menu) {
    const [, [, , children]] = await this.#bus.call(...menu, "GetLayout", "iias", 0, -1, 0);
    return entries(children);
  }
}

function entries(children) {
  return children.flatMap(({ data: [id, properties, submenu] }) => {
    const property = (name) => properties[name]?.data;
    if (property("type") === "separator" || property("visible") === false) return [];
    return {
      id,
      // An underscore marks the access key, and a doubled one stands for itself.
      label: (property("label") ?? "").replace(/_(.)/g, "$1"),
      enabled: property("enabled") ?? true,
      checked: property("toggle-type") ? property("toggle-state") === 1 : undefined,
      items: entries(submenu),
    };
  });
}
