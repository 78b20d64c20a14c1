// The panes, and the toolbar above them.

import { computed, effect } from "@preact/signals-core";
import { type Session, TOOLS } from "../session.ts";
import { ALGORITHMS, type AlgorithmName, MAX_COMPARED } from "../trace/settings.ts";
import { button, element, find } from "./dom.ts";
import { Pane } from "./pane.ts";

const ZOOM_STEP = 1.5;

/** Returns the panes, as a list that is kept current. */
export function mountStage(session: Session): readonly Pane[] {
  const panes = mountPanes(session);
  mountTools(session);
  const zoom = (factor: number): void => {
    const viewport = panes[0].viewport.value;
    if (viewport) session.camera.zoom(viewport, factor);
  };
  button("#zoom-in", () => zoom(ZOOM_STEP));
  button("#zoom-out", () => zoom(1 / ZOOM_STEP));
  button("#fit", () => session.camera.fit());
  const undo = button("#undo", () => session.edit((history) => history.undo()));
  const redo = button("#redo", () => session.edit((history) => history.redo()));
  effect(() => {
    undo.disabled = !session.history.canUndo.value;
    redo.disabled = !session.history.canRedo.value;
  });
  return panes;
}

function mountPanes(session: Session): Pane[] {
  const container = element("#panes");
  const panes: Pane[] = [];
  const compare = button("#compare", () => {
    const { algorithms } = session.settings.value;
    const names = Object.keys(ALGORITHMS) as AlgorithmName[];
    const [unused] = names.filter((name) => !algorithms.includes(name));
    session.configure({ algorithms: [...algorithms, unused] });
  });
  computed(() => session.settings.value.algorithms.length).subscribe((count) => {
    for (const pane of panes.splice(count)) pane.remove();
    while (panes.length < count) {
      const pane = new Pane(session, panes.length);
      panes.push(pane);
      container.append(pane.root);
    }
    container.dataset.count = String(count);
    compare.disabled = count === MAX_COMPARED;
  });
  return panes;
}

function mountTools({ tool, brushCost }: Session): void {
  for (const name of TOOLS) {
    const control = button(`#tool-${name}`, () => {
      tool.value = name;
    });
    effect(() => control.setAttribute("aria-pressed", String(tool.value === name)));
  }
  effect(() => {
    element("#panes").dataset.tool = tool.value;
  });
  const cost = find("#brush-cost", HTMLInputElement);
  cost.valueAsNumber = brushCost.value;
  cost.addEventListener("input", () => {
    if (cost.validity.valid) brushCost.value = cost.valueAsNumber;
    tool.value = "cost";
  });
  cost.addEventListener("change", () => cost.reportValidity());
}
