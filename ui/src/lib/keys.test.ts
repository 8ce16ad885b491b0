import { expect, test } from "vitest";
import { shortcutOf } from "./keys";

const NONE = { ctrlKey: false, altKey: false, shiftKey: false, metaKey: false };

test("a shortcut needs a key, and a modifier that typing does not use", () => {
  expect(shortcutOf({ ...NONE, code: "KeyK", ctrlKey: true, metaKey: true })).toBe("Control+Super+KeyK");
  expect(shortcutOf({ ...NONE, code: "KeyK", shiftKey: true })).toBeNull();
  expect(shortcutOf({ ...NONE, code: "AltLeft", ctrlKey: true, altKey: true })).toBeNull();
});
