// Shows a problem with its ways out, in the banner or in a dialog.

import { token } from "../api/client.ts";
import type { Problem, Remedy } from "../api/problem.ts";
import { capitalised } from "../format.ts";
import { button, element, find, fromTemplate, newButton, setText } from "./dom.ts";

/** A way out that the viewer can take with a click. */
export interface Offer {
  readonly label: string;
  readonly act: () => unknown;
}

/** How some part of the page sets request fields. Its controls name theirs in `data-field`. */
export interface Controls {
  readonly roots: ParentNode[];
  apply(settings: { control: HTMLElement; value: string }[]): void;
}

export class ProblemBox {
  private retry = (): unknown => undefined;

  constructor(private readonly root: HTMLElement) {
    root.append(fromTemplate("#problem"));
    const input = find(".token input", HTMLInputElement, root);
    const use = button(
      ".token button",
      () => {
        if (!/^[!-~]+$/.test(input.value.trim())) return input.select();
        token.value = input.value.trim();
        input.value = "";
        this.retry();
      },
      root,
    );
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      use.click();
    });
    this.hide();
  }

  hide(): void {
    this.root.hidden = true;
  }

  show(problem: Problem, retry: () => unknown, own: Offer[] = [], controls?: Controls): void {
    const { root } = this;
    const ways = (problem.remedies ?? []).map((remedy) => waysOut(remedy, controls));
    const advice = ways.flatMap((way) => way.advice ?? []).join(", or ");
    const offers = [...ways.flatMap((way) => way.offers), ...own];
    if (problem.cure && problem.cure !== "token") offers.push({ label: "Try again", act: retry });
    this.retry = retry;
    root.hidden = false;
    setText(element("strong", root), problem.title);
    setText(
      element("span", root),
      `${problem.detail} ${advice && `${capitalised(advice)}.`}`.trim(),
    );
    element(".offers", root).replaceChildren(
      ...offers.map(({ label, act }) => newButton(label, act)),
    );
    element(".token", root).hidden = problem.cure !== "token";
    if (problem.cure === "token") element(".token input", root).focus();
  }
}

/**
 * A remedy with values is a button that applies it. One without them is advice, and a button that
 * leads to each of its controls. One that needs a control that is not here is left out.
 */
function waysOut(
  { advice, set }: Remedy,
  controls?: Controls,
): { advice?: string; offers: Offer[] } {
  const all = (controls?.roots ?? []).flatMap((root) => [
    ...root.querySelectorAll<HTMLElement>("[data-field]"),
  ]);
  const found = set.flatMap(({ field, value }) => {
    const control = all.find((it) => it.dataset.field === field && !it.closest("[hidden]"));
    return control ? [{ control, value }] : [];
  });
  const valued = found.flatMap(({ control, value }) => (value === null ? [] : { control, value }));
  if (set.length > 0 && valued.length === set.length) {
    return { offers: [{ label: capitalised(advice), act: () => controls?.apply(valued) }] };
  }
  if (set.length > 0 && found.length === 0) return { offers: [] };
  const offers = found.map(({ control }) => ({
    label: `${control.dataset.label ?? control.closest("label")?.firstChild?.textContent?.trim()}…`,
    act: () => leadTo(control),
  }));
  return { advice, offers };
}

function leadTo(control: HTMLElement): void {
  control.closest("details")?.setAttribute("open", "");
  (control.querySelector("input") ?? control).focus();
  if (control.matches("button, [type=file], [type=checkbox]")) control.click();
}
