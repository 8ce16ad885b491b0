// biome-ignore-all lint/performance/useDomNodeTextContent: journeys check the text as it is rendered.

/**
 * A locator names visible elements. It is a string (the whole text), a pattern (part of the text), or
 * an object whose fields must all hold:
 *
 * - `text`: a string or a pattern, as above
 * - `label`: the same, for the accessible name or the placeholder
 * - `css`: a selector
 * - `within`: a locator for an ancestor
 */

/** The locator as JSON, which has no patterns. */
export function serialise(locator) {
  if (typeof locator === "string" || locator instanceof RegExp) return serialise({ text: locator });
  const plain = (wanted) =>
    wanted instanceof RegExp ? { source: wanted.source, flags: wanted.flags } : wanted;
  const { text, label, css, within } = locator;
  return { text: plain(text), label: plain(label), css, within: within && serialise(within) };
}

/**
 * Runs in the page, so it can use nothing from this module. With `controls`, it prefers what can be
 * operated: a heading often repeats the words of its button.
 */
export function locate(locator, controls) {
  const CONTROL =
    "a, button, input, select, textarea, summary, [contenteditable], [role=button], [role=tab], [role=option], [role=menuitem], [role=checkbox], [role=switch], [role=radio]";

  const matches = (wanted, actual) => {
    const text = actual?.replace(/\s+/g, " ").trim();
    if (text === undefined) return false;
    return typeof wanted === "string" ? text === wanted : new RegExp(wanted.source, wanted.flags).test(text);
  };
  const names = (element) => {
    const referenced = element.getAttribute("aria-labelledby")?.split(" ");
    return [
      referenced?.map((id) => document.getElementById(id)?.textContent).join(" "),
      ...["aria-label", "title", "alt", "placeholder"].map((name) => element.getAttribute(name)),
      ...[...(element.labels ?? [])].map((label) => label.textContent),
    ];
  };
  const shown = (element) =>
    element.getClientRects().length > 0 &&
    getComputedStyle(element).visibility === "visible" &&
    !element.closest("[inert], [aria-hidden=true]");

  const search = ({ text, label, css, within }) => {
    const scopes = within ? search(within) : [document.body];
    const found = [...new Set(scopes.flatMap((scope) => [...scope.querySelectorAll(css ?? "*")]))]
      .filter(shown)
      .filter((element) => !label || names(element).some((name) => matches(label, name)))
      .filter((element) => !text || matches(text, element.innerText));
    // An element's text is also its ancestors'.
    const innermost = (element) => !found.some((other) => other !== element && element.contains(other));
    return text ? found.filter(innermost) : found;
  };

  const found = search(locator);
  if (!controls) return found;
  const operable = found.filter((element) => element.closest(CONTROL));
  const candidates = operable.length > 0 ? operable : found;
  return candidates.filter((element) => !element.closest(":disabled, [aria-disabled=true]"));
}
