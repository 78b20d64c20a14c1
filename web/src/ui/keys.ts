// Keyboard shortcuts. Each presses the button that declares it in `aria-keyshortcuts`.

import type { Session } from "../session.ts";

/** The keys that a field needs for typing. */
const TYPING: [selector: string, keys: RegExp][] = [
  ["dialog *, input[type=text]", /./],
  ["input[type=number]", /^(?!Space$)/],
];
/** The keys that a control needs if the keyboard led to it. After a click it needs none. */
const OPERATING: [selector: string, keys: RegExp][] = [
  ["select", /^(?!Control)/],
  ["input[type=range]", /^(Arrow|Home|End)/],
  ["button, summary, input[type=checkbox]", /^Space$/],
];

export function mountKeys(session: Session): void {
  let isByPointer = false;
  document.addEventListener("pointerdown", () => {
    isByPointer = true;
  });
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const keys = nameOf(event);
    if (keys === "Tab") isByPointer = false;
    if (event.defaultPrevented || event.altKey || !(target instanceof HTMLElement)) return;
    const needs = isByPointer ? TYPING : [...TYPING, ...OPERATING];
    if (needs.some(([selector, own]) => target.matches(selector) && own.test(keys))) return;
    if (keys === "Escape") session.selected.value = session.anchor.value = undefined;
    const button = [...document.querySelectorAll("button")].find(
      (it) => !it.hidden && it.ariaKeyShortcuts?.split(" ").includes(keys),
    );
    // A menu or a slider would take the key too, or swallow a paste.
    const isControl = target.matches("select, input");
    if (isControl && (keys === "Control+V" || (isByPointer && /^Arrow/.test(keys)))) target.blur();
    if (!button) return;
    event.preventDefault();
    if (isByPointer && !target.matches("canvas")) target.blur();
    button.click();
  });
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = { " ": "Space", "+": "Plus" }[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}${name}` : name;
}
