import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually } from "./eventually.js";

const WATCHER = "org.kde.StatusNotifierWatcher";
const ITEM = "org.kde.StatusNotifierItem";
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

  /** Waits until the menu, or the submenu at a path, has an entry, and returns it. */
  find(...path) {
    return eventually(async () => follow(await this.items(), path));
  }

  /** Waits until this is the one entry at the top with a check mark. */
  checks(label) {
    return eventually(async () => {
      const checked = (await this.items()).filter((item) => item.checked).map((item) => item.label);
      assert.deepEqual(checked, [label]);
    });
  }

  /** The text beside the icon. */
  async title() {
    return this.#property(...(await this.#item()), ITEM, "XAyatanaLabel");
  }

  /** The icon's picture. */
  async icon() {
    const item = await this.#item();
    const name = await this.#property(...item, ITEM, "IconName");
    return readFile(join(await this.#property(...item, ITEM, "IconThemePath"), `${name}.png`));
  }

  /** Waits for the entry at a path of labels (strings or patterns), and clicks it. */
  async click(...path) {
    await eventually(async () => {
      const menu = await this.#locate();
      const entry = follow(await this.#read(menu), path);
      await this.#bus.call(...menu, "Event", "isvu", entry.id, "clicked", "i", 0, 0).catch((error) => {
        // Quit may end the app before it has answered.
        if (!/disconnected|Remote peer/i.test(error.message)) throw error;
      });
    });
  }

  async #item() {
    const [address] = await this.#property(
      WATCHER,
      "/StatusNotifierWatcher",
      WATCHER,
      "RegisteredStatusNotifierItems",
    );
    assert(address, "No program has a tray icon");
    const [client] = address.split("/");
    const [path] = await this.#bus.call(
      WATCHER,
      "/StatusNotifierWatcher",
      WATCHER,
      "GetObjectPathForItemName",
      "s",
      client,
    );
    return [client, path];
  }

  async #property(client, path, iface, name) {
    const [{ data }] = await this.#bus.call(
      client,
      path,
      "org.freedesktop.DBus.Properties",
      "Get",
      "ss",
      iface,
      name,
    );
    return data;
  }

  async #locate() {
    const [client, path] = await this.#item();
    return [client, await this.#property(client, path, ITEM, "Menu"), MENU];
  }

  async #read(menu) {
    const [, [, , children]] = await this.#bus.call(...menu, "GetLayout", "iias", 0, -1, 0);
    return entries(children);
  }
}

function follow(items, [wanted, ...rest]) {
  const entry = items.find(({ label }) => (wanted instanceof RegExp ? wanted.test(label) : label === wanted));
  assert(entry?.enabled, `No enabled "${wanted}" among: ${items.map(({ label }) => label).join(", ")}`);
  return rest.length > 0 ? follow(entry.items, rest) : entry;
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
