// What each search knows of the selected cell, at the moment on the timeline.

import { effect } from "@preact/signals-core";
import { formatCount, formatNumber, spell } from "../format.ts";
import { type Board, colOf, entryCost, isWall, rowOf } from "../maze/board.ts";
import type { Session } from "../session.ts";
import type { Run } from "../trace/run.ts";
import { ALGORITHMS } from "../trace/settings.ts";
import { element, fromTemplate, setText } from "./dom.ts";

const MAX_WAY_LETTERS = 60;

export function mountInspector({ board, selected, searches, timeline }: Session): void {
  const [title, reports] = [element("#cell-title"), element("#cell-reports")];
  effect(() => {
    const cell = selected.value;
    element("#cell-hint").hidden = cell !== undefined;
    if (cell === undefined || !board.value) {
      setText(title, "");
      reports.replaceChildren();
      return;
    }
    setText(title, describe(board.value, cell));
    const runs = isWall(board.value, cell) ? [] : searches.runs.value;
    reports.replaceChildren(...runs.map((run) => report(run, cell, timeline.moment.value)));
  });
}

function describe(board: Board, cell: number): string {
  const ground = isWall(board, cell)
    ? "wall"
    : `entry cost ${formatNumber(entryCost(board, cell))}`;
  return `Row ${rowOf(board, cell)}, column ${colOf(board, cell)} · ${ground}`;
}

function report({ algorithm, board, trace }: Run, cell: number, moment: number): HTMLElement {
  const root = fromTemplate("#report");
  const put = (selector: string, text: string): void => setText(element(selector, root), text);
  const entry = trace.entryOf(cell, moment);
  put(".name", ALGORITHMS[algorithm].label);
  if (!entry) {
    put(".state", "Not reached");
    element("dl", root).remove();
    return root;
  }
  put(".state", entry.visit ? `Visit ${formatNumber(entry.visit)}` : "On the frontier");
  put(".cost", formatNumber(entry.cost));
  put(".estimate", entry.estimate === undefined ? "none" : formatNumber(entry.estimate));
  const way = trace.wayBack(entry);
  // The far side of a bidirectional search sets out from a goal.
  put(".way-name", way.at(-1) === board.start ? "Back to start" : "On to goal");
  put(".way", spell(board, way, MAX_WAY_LETTERS) || formatCount(0, "step"));
  return root;
}
