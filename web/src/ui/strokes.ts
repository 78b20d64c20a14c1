// What each tool does from a press to its release.

import { type Board, cellAt, isWall } from "../maze/board.ts";
import * as edits from "../maze/edits.ts";
import type { Session } from "../session.ts";
import type { Point, Viewport } from "../view/camera.ts";
import { markerRadius } from "../view/draw.ts";

/** How near to a cell's side, as a share of the cell, a press is meant for the side. */
const SIDE_REACH = 0.25;

export interface Stroke {
  moveTo(cell: number): void;
  /** Called on release if the pointer never moved. */
  tap?(): void;
}

export function cellUnder(viewport: Viewport, point: Point): number | undefined {
  const { x, y } = viewport.toMaze(point);
  return cellAt(viewport.maze, Math.floor(y), Math.floor(x));
}

/** The endpoint whose marker covers a point. Far out, a marker is larger than its cell. */
export function endpointUnder(board: Board, viewport: Viewport, point: Point): number | undefined {
  const reach = Math.max(markerRadius(viewport), viewport.scale / 2);
  return [board.start, ...board.goals].find((cell) => {
    if (cell === undefined) return false;
    const { x, y } = viewport.centreOf(cell);
    return Math.max(Math.abs(x - point.x), Math.abs(y - point.y)) <= reach;
  });
}

/** Begins a stroke of the current tool, unless the press should pan instead. */
export function beginStroke(
  session: Session,
  board: Board,
  viewport: Viewport,
  point: Point,
): Stroke | undefined {
  const apply = oneUndoStep(session);
  const endpoint = endpointUnder(board, viewport, point);
  if (endpoint !== undefined) return dragEndpoint(session, board, endpoint, apply);
  const cell = cellUnder(viewport, point);
  if (cell === undefined) return undefined;
  const paint = (brush: (board: Board, cells: number[]) => Board): Stroke => {
    let last = cell;
    const moveTo = (next: number): void => {
      apply((current) => brush(current, edits.line(current, last, next)));
      last = next;
    };
    return { moveTo, tap: () => moveTo(cell) };
  };
  const erase = (current: Board, cells: number[]): Board => edits.withCost(current, cells, 1);
  switch (session.tool.value) {
    case "inspect":
      return undefined;
    case "wall": {
      const stroke = paint(isWall(board, cell) ? erase : edits.withWalls);
      const side = sideUnder(board, viewport.toMaze(point));
      if (side) stroke.tap = () => apply((current) => edits.withSideToggled(current, ...side));
      return stroke;
    }
    case "erase":
      return paint(erase);
    case "cost":
      return paint((current, cells) => edits.withCost(current, cells, session.brushCost.value));
    case "start":
      return paint((current, cells) => edits.withStart(current, cells[cells.length - 1]));
    case "goal":
      return { moveTo: () => {}, tap: () => apply((at) => edits.withGoalToggled(at, cell)) };
  }
}

type Apply = (change: (board: Board) => Board) => void;

/** Applies changes so that one undo takes them all back. */
function oneUndoStep(session: Session): Apply {
  let expected = session.board.value;
  let begun = false;
  return (change) => {
    const before = session.board.value;
    // Something else, such as an undo, has changed the board since: the stroke is over.
    if (!before || before !== expected) return;
    const after = change(before);
    if (after === before) return;
    session.edit((history) => (begun ? history.amend(after) : history.push(after)));
    expected = after;
    begun = true;
  };
}

function dragEndpoint(session: Session, board: Board, endpoint: number, apply: Apply): Stroke {
  const goal = endpoint === board.start ? undefined : board.goals.indexOf(endpoint);
  return {
    moveTo: (cell) =>
      apply((current) =>
        goal === undefined
          ? edits.withStart(current, cell)
          : edits.withGoalMoved(current, goal, cell),
      ),
    tap: () => {
      if (session.tool.value !== "goal") session.selected.value = endpoint;
      else apply((current) => edits.withGoalToggled(current, endpoint));
    },
  };
}

/** In a maze whose walls lie between cells, the side that a point is close to. */
function sideUnder(board: Board, { x, y }: Point): [number, edits.Side] | undefined {
  if (board.eastWalls.length + board.southWalls.length === 0) return undefined;
  const [offX, offY] = [x, y].map((value) => Math.abs(value - Math.round(value)));
  if (Math.min(offX, offY) > SIDE_REACH) return undefined;
  const [row, col] = offX < offY ? [Math.floor(y), Math.round(x)] : [Math.round(y), Math.floor(x)];
  const before = offX < offY ? cellAt(board, row, col - 1) : cellAt(board, row - 1, col);
  if (before === undefined || cellAt(board, row, col) === undefined) return undefined;
  return [before, offX < offY ? "eastWalls" : "southWalls"];
}
