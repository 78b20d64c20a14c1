// Sorts each cell of a board into one of a few kinds of ground, for colouring.

import type { Board } from "../maze/board.ts";

/** Open cells are 0 for the cheapest to `DEAREST`. */
export const DEAREST = 7;
export const WALL = DEAREST + 1;
export const MARGIN = WALL + 1;

/** Costs closer than this ratio get fainter tints, not the whole range. */
const LEAST_FULL_RATIO = 9;

let latest: { board: Board; terrain: Uint8Array } | undefined;

export function terrainOf(board: Board): Uint8Array {
  if (latest?.board !== board) latest = { board, terrain: classify(board) };
  return latest.terrain;
}

function classify({ cells, costs, margin }: Board): Uint8Array {
  const terrain = new Uint8Array(cells.length);
  let [least, most] = [Infinity, 0];
  for (let cell = 0; cell < costs.length; cell++) {
    if (cells[cell]) continue;
    least = Math.min(least, costs[cell]);
    most = Math.max(most, costs[cell]);
  }
  const range = Math.log(Math.max(most / least, LEAST_FULL_RATIO));
  for (let cell = 0; cell < cells.length; cell++) {
    if (margin.length > 0 && margin[cell]) terrain[cell] = MARGIN;
    else if (cells[cell]) terrain[cell] = WALL;
    else if (costs.length > 0) {
      terrain[cell] = Math.round((DEAREST * Math.log(costs[cell] / least)) / range);
    }
  }
  return terrain;
}
