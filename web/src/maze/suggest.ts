// Places markers for a viewer who does not mind where, on cells that the server finds connected.

import { solver } from "../api/client.ts";
import { Refusal } from "../api/problem.ts";
import type { Mode } from "../settings.ts";
import { type Board, colOf, offsetOf, rowColOf, rowOf, toGrid } from "./board.ts";
import { seeded, shuffled } from "./random.ts";
import type { Source } from "./sources.ts";

const STOPS_AT_ONCE = 5;
const AGENTS_AT_ONCE = 10;

/** The board with what its mode lacks, or with more stops or agents. */
export function suggested(board: Board, mode: Mode): Source {
  return async (signal) => {
    const start = board.start ?? board.goals[0] ?? centralCell(board);
    const cells = await reachedFrom(board, start, signal);
    const random = seeded(board.stops.length + board.agents.length + 1);
    const pick = (count: number, taken: readonly number[]): number[] => {
      const isTaken = new Set(taken);
      return shuffled(cells, random)
        .filter((cell) => !isTaken.has(cell))
        .slice(0, count);
    };
    if (mode === "fleet") {
      const [starts, goals] = (["start", "goal"] as const).map((end) =>
        pick(
          AGENTS_AT_ONCE,
          board.agents.map((agent) => agent[end]),
        ),
      );
      const added = starts.slice(0, goals.length).map((start, at) => ({ start, goal: goals[at] }));
      return { ...board, agents: [...board.agents, ...added] };
    }
    const placed = { ...board, start, hasOwnEndpoints: true };
    if (mode === "tour") {
      return {
        ...placed,
        stops: [...board.stops, ...pick(STOPS_AT_ONCE, [start, ...board.stops])],
      };
    }
    // The very furthest cell is often in some cranny.
    const far = cells[Math.floor(cells.length * 0.9)];
    if (board.goals.length > 0) return { ...placed, start: far };
    return { ...placed, goals: [far] };
  };
}

/** The open cell nearest the middle. */
function centralCell(board: Board): number {
  let [best, least] = [-1, Infinity];
  for (let cell = 0; cell < board.cells.length; cell++) {
    if (board.cells[cell]) continue;
    const [down, across] = [rowOf(board, cell), colOf(board, cell)];
    const away = (2 * down - board.height) ** 2 + (2 * across - board.width) ** 2;
    if (away < least) [best, least] = [cell, away];
  }
  if (best < 0) throw new Refusal("This maze is all wall", "Open some cells with Erase.");
  return best;
}

/** The nearest first. */
async function reachedFrom(board: Board, start: number, signal: AbortSignal): Promise<number[]> {
  const maze = { source: { case: "grid", value: toGrid(board) } } as const;
  const cells: number[] = [];
  const replies = solver.computeReach({ maze, start: rowColOf(board, start) }, { signal });
  for await (const { rows, cols } of replies) {
    for (const [at, row] of rows.entries()) cells.push(offsetOf(board, { row, col: cols[at] }));
  }
  return cells;
}
