// The sidebar's settings for the search and its display.

import { effect } from "@preact/signals-core";
import type { Session } from "../session.ts";
import { DIAGONALS } from "../trace/settings.ts";
import { NUMBERS } from "../view/numbers.ts";
import { choice, find } from "./dom.ts";

export function mountRules(session: Session): void {
  const diagonal = choice("#diagonal", DIAGONALS, (name) => session.configure({ diagonal: name }));
  const numbers = choice("#numbers", NUMBERS, (name) => {
    session.numbers.value = name;
  });
  const nearest = find("#nearest", HTMLInputElement);
  nearest.addEventListener("change", () => session.configure({ nearest: nearest.checked }));
  effect(() => {
    diagonal.value = session.settings.value.diagonal;
    nearest.checked = session.settings.value.nearest;
    numbers.value = session.numbers.value;
  });
}
