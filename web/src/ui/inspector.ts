// What the selected cell is, and what each search knows of it at the moment on the timeline.

import { effect } from "@preact/signals-core";
import { formatCount, formatNumber } from "../format.ts";
import { type Board, colOf, entryCost, isWall, rowOf, terrainAt } from "../maze/board.ts";
import { EXITS } from "../maze/edits.ts";
import { spell } from "../maze/routes.ts";
import type { Run } from "../runs/run.ts";
import type { Session } from "../session.ts";
import { element, fromTemplate, setText } from "./dom.ts";

const MAX_WAY_LETTERS = 60;
const MAX_LINKS = 5;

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
    reports.replaceChildren(...runs.flatMap((run) => report(run, cell, timeline.moment.value)));
  });
}

function describe(board: Board, cell: number): string {
  const place = (one: number): string => `${rowOf(board, one)}, column ${colOf(board, one)}`;
  const exits = Object.entries(EXITS).filter(([, bit]) => !(board.noExit[cell] & bit));
  const links = board.links.filter((link) => link.source === cell).slice(0, MAX_LINKS);
  return [
    `Row ${place(cell)}`,
    pointOf(board, cell),
    terrainAt(board, cell),
    isWall(board, cell) ? "wall" : `entry cost ${entryCost(board, cell)}`,
    board.noExit[cell] && `exits: ${exits.map(([move]) => move).join(" ") || "none"}`,
    ...links.map(({ target, cost }) => `link to row ${place(target)} for ${cost}`),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Where the cell's centre is in the world, if the maze has a frame. */
function pointOf(board: Board, cell: number): string {
  if (!board.frame) return "";
  const { resolution, originX, originY, yaw } = board.frame;
  const east = (colOf(board, cell) + 0.5) * resolution;
  const north = (board.height - rowOf(board, cell) - 0.5) * resolution;
  const x = originX + east * Math.cos(yaw) - north * Math.sin(yaw);
  const y = originY + east * Math.sin(yaw) + north * Math.cos(yaw);
  return `x ${Number(x.toFixed(3))} m, y ${Number(y.toFixed(3))} m`;
}

function report(run: Run, cell: number, moment: number): HTMLElement[] {
  const { board, trace } = run;
  if (!trace) return [];
  const root = fromTemplate("#report");
  const put = (selector: string, text: string): void => setText(element(selector, root), text);
  const entry = trace.entryOf(cell, moment);
  put(".name", run.title);
  // Past the end of a record that stops short, the search may have done anything.
  const isShort = run.problem.value || run.truncated.value || !run.settled.value;
  const isUnknown = isShort && moment >= run.length.value && !entry?.visit;
  if (!entry || isUnknown) {
    put(".state", isUnknown ? "Not known" : "Not reached");
    element("dl", root).remove();
    return [root];
  }
  put(".state", entry.visit ? `Visit ${formatNumber(entry.visit)}` : "On the frontier");
  put(".cost", formatNumber(entry.cost));
  put(".estimate", entry.estimate === undefined ? "none" : formatNumber(entry.estimate));
  const way = trace.wayBack(entry);
  // The far side of a bidirectional search sets out from a goal.
  put(".way-name", way.at(-1) === trace.cellOfVisit(1) ? "Back to start" : "On to goal");
  put(".way", spell(board, way, MAX_WAY_LETTERS) || formatCount(0, "step"));
  return [root];
}
