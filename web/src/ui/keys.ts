// Keyboard shortcuts. Each presses the button that declares it in `aria-keyshortcuts`.

import type { Session } from "../session.ts";

/** The keys that a focused control needs for itself. */
const OWN_KEYS: [selector: string, keys: RegExp][] = [
  ["dialog *, select, input:not([type=range], [type=checkbox])", /./],
  ["input[type=range]", /^(Arrow|Home|End)/],
  ["button, input[type=checkbox]", /^Space$/],
];

export function mountKeys(session: Session): void {
  const buttons = new Map<string, HTMLButtonElement>();
  for (const button of document.querySelectorAll("button")) {
    for (const keys of button.ariaKeyShortcuts?.split(" ") ?? []) buttons.set(keys, button);
  }
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const keys = nameOf(event);
    const isTaken = OWN_KEYS.some(
      ([selector, own]) => target instanceof Element && target.matches(selector) && own.test(keys),
    );
    if (event.defaultPrevented || event.altKey || isTaken) return;
    if (keys === "Escape") session.selected.value = undefined;
    if (!buttons.has(keys)) return;
    event.preventDefault();
    buttons.get(keys)?.click();
  });
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = { " ": "Space", "+": "Plus" }[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}${name}` : name;
}
