export const MAC = globalThis.navigator?.userAgent.includes("Macintosh");

type Press = Pick<KeyboardEvent, "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/** A press as a global shortcut, such as `Control+Alt+KeyK`. Null if it would get in the way of typing. */
export function shortcutOf({ code, ctrlKey, altKey, shiftKey, metaKey }: Press) {
  if (!(ctrlKey || altKey || metaKey) || /^(Control|Alt|Shift|Meta|OS|Unidentified|$)/.test(code))
    return null;
  return [ctrlKey && "Control", altKey && "Alt", shiftKey && "Shift", metaKey && "Super", code]
    .filter(Boolean)
    .join("+");
}

const NAMES: Record<string, string> = MAC
  ? { Control: "⌃", Alt: "⌥", Shift: "⇧", Super: "⌘" }
  : { Control: "Ctrl" };

export function describeShortcut(shortcut: string) {
  return shortcut
    .split("+")
    .map((key) => NAMES[key] ?? key.replace(/^(Key|Digit|Arrow)/, ""))
    .join(MAC ? "" : "+");
}
