// Sorts each cell of a board into one of a few kinds of ground, for colouring.

import type { Board } from "../maze/board.ts";
import { TINTS } from "./palette.ts";

/** An open cell is its tint, from 1 or 0 for none, times this, plus its dearness from 0. */
export const DEARNESSES = 8;
export const WALL = (TINTS.length + 1) * DEARNESSES;
export const MARGIN = WALL + 1;
/** A cell that is as the picture beneath it shows it. */
export const PICTURED = MARGIN + 1;

/** Costs closer than this ratio get fainter shades, not the whole range. */
const LEAST_FULL_RATIO = 9;

/** A terrain whose name suggests a colour gets it. The others take what is left, in turn. */
export function tintsOf(names: readonly string[]): (number | undefined)[] {
  const suggested = names.map((name) => TINTS.findIndex(({ suits }) => suits.test(name)));
  const spare = [...TINTS.keys()].filter((tint) => !suggested.includes(tint));
  let next = 0;
  return suggested.map((tint, place) => {
    if (names[place] === "") return undefined;
    return tint >= 0 ? tint : (spare[next++] ?? next % TINTS.length);
  });
}

let latest: { board: Board; showsPicture: boolean; ground: Uint8Array } | undefined;

export function groundOf(board: Board, showsPicture: boolean): Uint8Array {
  if (latest?.board !== board || latest.showsPicture !== showsPicture) {
    latest = { board, showsPicture, ground: classify(board, showsPicture) };
  }
  return latest.ground;
}

function classify(board: Board, showsPicture: boolean): Uint8Array {
  const { cells, costs, margin, terrain } = board;
  const ground = new Uint8Array(cells.length);
  const tinted = tintsOf(board.terrainNames).map((tint = -1) => (tint + 1) * DEARNESSES);
  let [least, most] = [Infinity, 0];
  for (let cell = 0; cell < costs.length; cell++) {
    if (cells[cell]) continue;
    least = Math.min(least, costs[cell]);
    most = Math.max(most, costs[cell]);
  }
  const range = Math.log(Math.max(most / least, LEAST_FULL_RATIO));
  const pictured = showsPicture ? board.picture?.cells : undefined;
  for (let cell = 0; cell < cells.length; cell++) {
    let kind = terrain.length > 0 ? tinted[terrain[cell]] : 0;
    if (costs.length > 0 && !cells[cell]) {
      kind += Math.round(((DEARNESSES - 1) * Math.log(costs[cell] / least)) / range);
    }
    if (pictured?.[cell] === cells[cell] && kind === 0) ground[cell] = PICTURED;
    else if (margin.length > 0 && margin[cell]) ground[cell] = MARGIN;
    else ground[cell] = cells[cell] ? WALL : kind;
  }
  return ground;
}
