// Routes as the server spells them, and as cells.

import { shorten } from "../format.ts";
import type { Solution } from "../gen/labyrinth/v1/query_pb.ts";
import { type Board, colOf, offsetOf, rowOf, type Size } from "./board.ts";

/** Cells joined by straight lines. Each stretch is joined to the next by a link. */
export type Way = readonly (readonly number[])[];

/** Every cell of a route. A wait repeats its cell. */
export function walk(size: Size, start: number, route: string): Way {
  const strides: Record<string, number> = { N: -size.width, S: size.width, E: 1, W: -1, ".": 0 };
  const way = [[start]];
  let cell = start;
  for (const [step, row, col] of route.matchAll(/\[(\d+),(\d+)\]|\(..\)|./g)) {
    if (row) {
      cell = offsetOf(size, { row: Number(row), col: Number(col) });
      way.push([]);
    } else {
      cell += step.length > 1 ? strides[step[1]] + strides[step[2]] : strides[step];
    }
    way[way.length - 1].push(cell);
  }
  return way;
}

/** The line to draw for a solution: its waypoints if it has them, and else its steps. */
export function wayOf(size: Size, { start, end, route, waypoints }: Solution): Way {
  if (!start || !end) return [];
  const steps = walk(size, offsetOf(size, start), route);
  if (waypoints.length === 0) return steps;
  const corners = waypoints.map((cell) => offsetOf(size, cell));
  let next = 0;
  return steps.map((stretch) => stretch.filter((cell) => cell === corners[next] && ++next));
}

const linkKeys = new WeakMap<Board["links"], Set<string>>();

/** Whether a link joins two cells, either way round, that a step does not. */
export function isLinked(board: Board, one: number, other: number): boolean {
  if (board.links.length === 0) return false;
  if ([rowOf, colOf].every((of) => Math.abs(of(board, one) - of(board, other)) <= 1)) return false;
  const keys =
    linkKeys.get(board.links) ?? new Set(board.links.map((it) => `${it.source} ${it.target}`));
  linkKeys.set(board.links, keys);
  return keys.has(`${one} ${other}`) || keys.has(`${other} ${one}`);
}

export function splitAtLinks(board: Board, cells: readonly number[]): Way {
  if (board.links.length === 0) return [cells];
  const way: number[][] = [];
  for (const [at, cell] of cells.entries()) {
    if (at === 0 || isLinked(board, cells[at - 1], cell)) way.push([]);
    way[way.length - 1].push(cell);
  }
  return way;
}

/** Spells the way through cells that lie on straight lines or at the ends of links. */
export function spell(board: Board, cells: readonly number[], maxLetters: number): string {
  let letters = "";
  for (let i = 1; i < cells.length && letters.length <= maxLetters; i++) {
    const [row, col] = [rowOf(board, cells[i]), colOf(board, cells[i])];
    const [down, across] = [row - rowOf(board, cells[i - 1]), col - colOf(board, cells[i - 1])];
    const move = ["N", "", "S"][Math.sign(down) + 1] + ["W", "", "E"][Math.sign(across) + 1];
    const steps = Math.max(Math.abs(down), Math.abs(across));
    if (isLinked(board, cells[i - 1], cells[i])) letters += `[${row},${col}]`;
    else letters += (move.length > 1 ? `(${move})` : move).repeat(steps);
  }
  return shorten(letters, maxLetters);
}
