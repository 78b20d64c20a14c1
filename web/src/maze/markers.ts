// What stands on a maze: the start, goals, a tour's stops and a fleet's agents.

import type { Mode } from "../settings.ts";
import { type Agent, type Board, cellAt, colOf, isWall, rowOf } from "./board.ts";

export interface Marker {
  readonly kind: "start" | "goal" | "stop" | "agent" | "agent-goal";
  /** Its place among the stops or the agents. */
  readonly index: number;
  readonly cell: number;
  /** All that it covers: a picture's goal is a blob of pixels. */
  readonly cells: readonly number[];
}

let latest: { board: Board; mode: Mode; markers: Marker[] } | undefined;

/** The markers that matter in a mode, the topmost last. */
export function markersOf(board: Board, mode: Mode): readonly Marker[] {
  if (latest?.board !== board || latest.mode !== mode) {
    latest = { board, mode, markers: listMarkers(board, mode) };
  }
  return latest.markers;
}

function listMarkers(board: Board, mode: Mode): Marker[] {
  const each = (kind: Marker["kind"], cells: readonly number[]): Marker[] =>
    cells.map((cell, index) => ({ kind, index, cell, cells: [cell] }));
  const start = each("start", board.start === undefined ? [] : [board.start]);
  switch (mode) {
    case "route":
      return [...goalMarkers(board), ...start];
    case "reach":
      return start;
    case "tour":
      return [...each("stop", board.stops), ...start];
    case "fleet": {
      const [starts, goals] = [
        board.agents.map((it) => it.start),
        board.agents.map((it) => it.goal),
      ];
      return [...each("agent-goal", goals), ...each("agent", starts)];
    }
  }
}

/** Touching goals are one marker in a picture, and elsewhere if they fill a square. */
function goalMarkers(board: Board): Marker[] {
  const goals = new Set(board.goals);
  const ungrouped = new Set(goals);
  const { width } = board;
  const fillsSquare = (cell: number): boolean =>
    [1, width, width + 1].every((by) => goals.has(cell + by));
  const blobs: number[][] = [];
  for (const first of ungrouped) {
    const group = [first];
    ungrouped.delete(first);
    for (const cell of group) {
      for (let around = 0; around < 9; around++) {
        const [down, across] = [Math.floor(around / 3) - 1, (around % 3) - 1];
        const next = cellAt(board, rowOf(board, cell) + down, colOf(board, cell) + across);
        if (next !== undefined && ungrouped.delete(next)) group.push(next);
      }
    }
    if (board.picture || group.some(fillsSquare)) blobs.push(group);
    else for (const cell of group) blobs.push([cell]);
  }
  return blobs.map((cells, index) => ({
    kind: "goal",
    index,
    cell: middleOf(board, cells),
    cells,
  }));
}

function middleOf(board: Board, cells: readonly number[]): number {
  const [row, col] = [rowOf, colOf].map(
    (of) => cells.reduce((sum, cell) => sum + of(board, cell), 0) / cells.length,
  );
  const away = (cell: number): number =>
    Math.hypot(rowOf(board, cell) - row, colOf(board, cell) - col);
  return cells.reduce((best, cell) => (away(cell) < away(best) ? cell : best));
}

export type Placed = Partial<
  Pick<Board, "start" | "goals" | "stops" | "agents" | "hasOwnEndpoints">
>;

/** What changes when a marker moves to an open cell. Nothing, if another of its kind is there. */
export function moved(board: Board, marker: Marker, to: number): Placed | undefined {
  const { kind, index, cell, cells } = marker;
  if (kind === "start") return { start: to, hasOwnEndpoints: true };
  if (kind === "stop") {
    const isTaken = board.stops.some((stop, at) => at !== index && stop === to);
    return isTaken ? undefined : { stops: board.stops.with(index, to) };
  }
  if (kind === "goal") {
    const others = goalsWithout(board, marker);
    const [down, across] = [rowOf, colOf].map((of) => of(board, to) - of(board, cell));
    const shifted = cells
      .flatMap((one) => cellAt(board, rowOf(board, one) + down, colOf(board, one) + across) ?? [])
      .filter((one) => !isWall(board, one));
    if (others.includes(to)) return undefined;
    return { goals: [...new Set([...others, ...shifted])], hasOwnEndpoints: true };
  }
  const end = kind === "agent" ? "start" : "goal";
  if (board.agents.some((agent, at) => at !== index && agent[end] === to)) return undefined;
  return { agents: board.agents.with(index, { ...board.agents[index], [end]: to }) };
}

/** The start and the last goal stay. */
export function without(board: Board, marker: Marker): Board {
  if (marker.kind === "start") return board;
  if (marker.kind === "stop") return { ...board, stops: board.stops.toSpliced(marker.index, 1) };
  if (marker.kind !== "goal") return { ...board, agents: board.agents.toSpliced(marker.index, 1) };
  const goals = goalsWithout(board, marker);
  return goals.length > 0 ? { ...board, goals, hasOwnEndpoints: true } : board;
}

function goalsWithout(board: Board, { cells }: Marker): number[] {
  const removed = new Set(cells);
  return board.goals.filter((goal) => !removed.has(goal));
}

export function withStart(board: Board, start: number): Board {
  if (isWall(board, start) || start === board.start) return board;
  return { ...board, start, hasOwnEndpoints: true };
}

export function withGoal(board: Board, goal: number): Board {
  if (isWall(board, goal)) return board;
  return { ...board, goals: [...board.goals, goal], hasOwnEndpoints: true };
}

export function withStop(board: Board, stop: number): Board {
  return isWall(board, stop) ? board : { ...board, stops: [...board.stops, stop] };
}

export function withAgent(board: Board, agent: Agent): Board {
  const clashes = board.agents.some((it) => it.start === agent.start || it.goal === agent.goal);
  if (clashes || isWall(board, agent.goal)) return board;
  return { ...board, agents: [...board.agents, agent] };
}

/** What a mode needs that the board lacks. */
export function missingMarker(board: Board, mode: Mode): Lack | undefined {
  if (mode === "fleet") return board.agents.length === 0 ? "agent" : undefined;
  if (board.start === undefined) return "start";
  if (mode === "tour") return board.stops.length === 0 ? "stop" : undefined;
  return mode === "route" && board.goals.length === 0 ? "goal" : undefined;
}

export type Lack = "start" | "goal" | "stop" | "agent";
