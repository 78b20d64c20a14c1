// Says what is wrong with the page as a whole, and offers the remedy.

import { token } from "../api/client.ts";
import type { Session } from "../session.ts";
import { button, element, find, setText } from "./dom.ts";

export function mountBanner(session: Session): void {
  const banner = element("#banner");
  const retry = button("#retry", () => session.retry());
  const form = find("form", HTMLFormElement, banner);
  const input = find("input", HTMLInputElement, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    token.value = input.value.trim();
    form.reset();
    session.retry();
  });
  session.problem.subscribe((problem) => {
    banner.hidden = !problem;
    setText(element("strong", banner), problem?.title ?? "");
    setText(element("span", banner), problem?.detail ?? "");
    retry.hidden = problem?.remedy !== "retry";
    form.hidden = problem?.remedy !== "token";
    if (!form.hidden) input.focus();
  });
}
