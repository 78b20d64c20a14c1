// What each tool does from a press to its release.

import { type Board, cellAt, colOf, isWall, rowOf } from "../maze/board.ts";
import * as edits from "../maze/edits.ts";
import * as markers from "../maze/markers.ts";
import type { Session, Tool } from "../session.ts";
import type { Mode } from "../settings.ts";
import type { Point, Viewport } from "../view/camera.ts";
import { markerRadius } from "../view/markers.ts";
import { brushOf } from "./tools.ts";

/** How near to a cell's side, as a share of the cell, a press is meant for the side. */
const SIDE_REACH = 0.25;
/** What a tap turns a cell's one way out into. */
const NEXT_WAY: Partial<Record<edits.Move, edits.Move>> = { E: "S", S: "W", W: "N" };
/** The tool whose tap removes each kind of marker. */
const REMOVERS: Record<markers.Marker["kind"], Tool | undefined> = {
  start: undefined,
  goal: "goal",
  stop: "stop",
  agent: "agent",
  "agent-goal": "agent",
};

export interface Stroke {
  /** The point is in fractions of columns and rows. */
  moveTo(cell: number, point: Point): void;
  /** Called on release if the pointer never moved. */
  tap(): void;
}

type Apply = (change: (board: Board) => Board) => void;

export function cellUnder(viewport: Viewport, point: Point): number | undefined {
  const { x, y } = viewport.toMaze(point);
  return cellAt(viewport.maze, Math.floor(y), Math.floor(x));
}

/** The marker at a point, or else the topmost that covers it: far out, they outgrow their cells. */
export function markerUnder(
  board: Board,
  mode: Mode,
  viewport: Viewport,
  point: Point,
): markers.Marker | undefined {
  const [all, cell] = [markers.markersOf(board, mode), cellUnder(viewport, point)];
  const covers = (marker: markers.Marker): boolean => {
    const { x, y } = viewport.centreOf(marker.cell);
    return Math.max(Math.abs(x - point.x), Math.abs(y - point.y)) <= markerRadius(viewport);
  };
  return all.findLast(({ cells }) => cells.includes(cell ?? -1)) ?? all.findLast(covers);
}

/** Begins a stroke of the current tool, unless the press should pan instead. */
export function beginStroke(
  session: Session,
  board: Board,
  viewport: Viewport,
  point: Point,
): Stroke | undefined {
  const apply = oneUndoStep(session);
  const [tool, mode] = [session.tool.value, session.mode.value];
  const origin = viewport.toMaze(point);
  const isOnSide = (tool === "wall" || tool === "erase") && sideUnder(board, origin) !== undefined;
  const marker = isOnSide ? undefined : markerUnder(board, mode, viewport, point);
  // The second click of a pair may well fall on a marker.
  if (marker && session.anchor.value === undefined)
    return dragMarker(session, board, marker, apply);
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
  const place = (put: (board: Board, cell: number) => Board): Stroke => ({
    moveTo: () => {},
    tap: () => apply((current) => put(current, cell)),
  });
  const brush = brushOf(tool);
  if (brush === undefined) return place((current) => current);
  switch (tool) {
    case "inspect":
      return undefined;
    case "wall": {
      if (isOnSide) return paintSides(origin, true, apply);
      const taken = new Set(markers.markersOf(board, mode).flatMap(({ cells }) => cells));
      const isFree = (one: number): boolean => !taken.has(one);
      return paint((current, cells) => edits.withWalls(current, cells.filter(isFree)));
    }
    case "erase": {
      const both = [paintSides(origin, false, apply), paint(edits.erased)];
      return {
        moveTo: (next, to) => {
          for (const stroke of both) stroke.moveTo(next, to);
        },
        tap: both[isOnSide ? 0 : 1].tap,
      };
    }
    case "cost":
      return paint((current, cells) => edits.withCost(current, cells, Number(brush)));
    case "terrain":
      return paint((current, cells) => edits.withTerrain(current, cells, brush));
    case "one-way":
      return {
        moveTo: paint(pointOnward).moveTo,
        tap: place((current) => {
          const way = edits.oneWayAt(current, cell);
          return edits.withOneWay(current, [cell], way ? NEXT_WAY[way] : "E");
        }).tap,
      };
    case "link":
      return joinPair(session, board, cell, apply, (base, source, target) =>
        edits.withLink(base, { source, target, cost: Number(brush) }),
      );
    case "agent":
      return joinPair(session, board, cell, apply, (base, start, goal) =>
        markers.withAgent(base, { start, goal }),
      );
    case "start":
      return paint((current, cells) => markers.withStart(current, cells[cells.length - 1]));
    case "goal":
      return place(markers.withGoal);
    case "stop":
      return place(markers.withStop);
  }
}

/** Applies changes so that one undo takes them all back. */
function oneUndoStep(session: Session): Apply {
  let { step } = session.history;
  let begun = false;
  return (change) => {
    const before = session.board.value;
    // Something else, such as an undo, has made a step since: the stroke is over.
    if (!before || step !== session.history.step) return;
    const after = change(before);
    if (after === before) return;
    session.edit((history) => (begun ? history.amend(after) : history.push(after)));
    step = session.history.step;
    begun = true;
  };
}

function dragMarker(session: Session, board: Board, marker: markers.Marker, apply: Apply): Stroke {
  let last = marker.cell;
  return {
    moveTo: (cell) =>
      apply((current) => {
        if (cell === last || isWall(current, cell)) return current;
        last = cell;
        // From where the drag began, so that a blob keeps its shape as it passes walls.
        const placed = markers.moved(board, marker, cell);
        return placed ? { ...current, ...placed } : current;
      }),
    tap: () => {
      const tool = session.tool.value;
      if (tool === REMOVERS[marker.kind]) apply((current) => markers.without(current, marker));
      else if (tool === "link") session.anchor.value = marker.cell;
      else session.selected.value = marker.cell;
    },
  };
}

/** Joins two cells: by a drag from one to the other, or by a click on each. */
function joinPair(
  { anchor }: Session,
  board: Board,
  cell: number,
  apply: Apply,
  join: (board: Board, from: number, to: number) => Board,
): Stroke {
  const isOpen = !isWall(board, cell);
  return {
    moveTo: (to) => {
      anchor.value = undefined;
      const joined = isOpen && to !== cell ? join(board, cell, to) : board;
      if (joined !== board) apply(() => joined);
    },
    tap: () => {
      const from = anchor.value;
      if (!isOpen) return;
      anchor.value = from === undefined ? cell : undefined;
      if (from !== undefined) apply((current) => join(current, from, cell));
    },
  };
}

/** Lets each cell of a stroke be left only towards the next. */
function pointOnward(board: Board, cells: number[]): Board {
  const [down, across] = [rowOf, colOf].map(
    (of) => of(board, cells[cells.length - 1]) - of(board, cells[0]),
  );
  if (down === 0 && across === 0) return board;
  const [vertical, horizontal] = [down > 0 ? "S" : "N", across > 0 ? "E" : "W"] as const;
  return edits.withOneWay(board, cells, Math.abs(down) > Math.abs(across) ? vertical : horizontal);
}

/** Raises the walls between cells that the pointer runs along, or removes those that it touches. */
function paintSides(origin: Point, raised: boolean, apply: Apply): Stroke {
  let last = origin;
  const paintAt = (points: Point[]): void =>
    apply((current) => {
      const sides = points.map((point) => sideUnder(current, point)).filter((side) => !!side);
      return edits.withSides(current, sides, raised);
    });
  return {
    moveTo: (_, to) => {
      const from = last;
      const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / SIDE_REACH) || 1;
      const points = Array.from({ length: count + 1 }, (_, at) => ({
        x: from.x + ((to.x - from.x) * at) / count,
        y: from.y + ((to.y - from.y) * at) / count,
      }));
      // Near a post it is not clear which side is meant.
      paintAt(points.filter(({ x, y }) => Math.max(offLine(x), offLine(y)) > SIDE_REACH));
      last = to;
    },
    tap: () => paintAt([origin]),
  };
}

function offLine(position: number): number {
  return Math.abs(position - Math.round(position));
}

/** In a maze whose walls lie between cells, the side that a point is close to. */
function sideUnder(board: Board, { x, y }: Point): edits.Side | undefined {
  if (board.eastWalls.length + board.southWalls.length === 0) return undefined;
  const [offX, offY] = [x, y].map(offLine);
  if (Math.min(offX, offY) > SIDE_REACH) return undefined;
  const [row, col] = offX < offY ? [Math.floor(y), Math.round(x)] : [Math.round(y), Math.floor(x)];
  const before = offX < offY ? cellAt(board, row, col - 1) : cellAt(board, row - 1, col);
  if (before === undefined || cellAt(board, row, col) === undefined) return undefined;
  return [before, offX < offY ? "eastWalls" : "southWalls"];
}
