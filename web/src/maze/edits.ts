// Edits to a board's layers. Each returns a new board, or the same one if nothing changes.

import {
  type Board,
  colOf,
  entryCost,
  isWall,
  type Layers,
  type Link,
  offsetOf,
  rowOf,
  terrainAt,
} from "./board.ts";

/** The wall between a cell and its neighbour. */
export type Side = readonly [cell: number, layer: "eastWalls" | "southWalls"];

/** The bits of `Grid.no_exit`. */
export const EXITS = { N: 1, S: 2, E: 4, W: 8, NE: 16, NW: 32, SE: 64, SW: 128 } as const;
export type Move = keyof typeof EXITS;

const NONE = new Uint8Array();

export function withWalls(board: Board, cells: number[]): Board {
  const changed = cells.filter((cell) => !isWall(board, cell));
  return edited(board, {
    cells: withBytes(board, board.cells, changed, 1),
    margin: withBytes(board, board.margin, changed, 0),
  });
}

/** Opens the cells, at this entry cost. */
export function withCost(board: Board, cells: number[], cost: number): Board {
  const differs = cells.some((cell) => entryCost(board, cell) !== cost);
  return edited(opened(board, cells), differs ? { costs: costsWith(board, cells, cost) } : {});
}

/** Opens the cells, as this terrain. The empty name is no terrain. */
export function withTerrain(board: Board, cells: number[], name: string): Board {
  if (cells.every((cell) => terrainAt(board, cell) === name)) return opened(board, cells);
  const known = board.terrainNames.length > 0 ? board.terrainNames : [""];
  const terrainNames = known.includes(name) ? known : [...known, name];
  const place = terrainNames.indexOf(name);
  // A cell's terrain is a byte.
  if (place > 255) return board;
  const terrain = withBytes(board, board.terrain, cells, place);
  return edited(opened(board, cells), { terrain, terrainNames });
}

/** Lets the open cells among these be left only by this move or, with none, by any. */
export function withOneWay(board: Board, cells: number[], move: Move | undefined): Board {
  const open = cells.filter((cell) => !move || !isWall(board, cell));
  const barred = move ? 255 - EXITS[move] : 0;
  return edited(board, { noExit: withBytes(board, board.noExit, open, barred) });
}

/** The only move that may leave a cell, if just one may. */
export function oneWayAt(board: Board, cell: number): Move | undefined {
  return (Object.keys(EXITS) as Move[]).find((move) => board.noExit[cell] === 255 - EXITS[move]);
}

export function withLink(board: Board, link: Link): Board {
  if (link.source === link.target || isWall(board, link.target)) return board;
  const others = board.links.filter((it) => it.source !== link.source || it.target !== link.target);
  return edited(board, { links: [...others, link] });
}

export function withoutLinks(board: Board): Board {
  return edited(board, { links: [] });
}

export function withSides(board: Board, sides: Side[], raised: boolean): Board {
  const layer = (name: Side[1]): Uint8Array => {
    const cells = sides.filter((side) => side[1] === name).map(([cell]) => cell);
    return withBytes(board, board[name], cells, Number(raised));
  };
  return edited(board, { eastWalls: layer("eastWalls"), southWalls: layer("southWalls") });
}

/** Makes the cells plain floor. */
export function erased(board: Board, cells: number[]): Board {
  const plain = withOneWay(withTerrain(withCost(board, cells, 1), cells, ""), cells, undefined);
  const links = board.links.filter(
    (it) => !cells.includes(it.source) && !cells.includes(it.target),
  );
  return links.length < board.links.length ? edited(plain, { links }) : plain;
}

/** An open floor of the same size and in the same place, with the same endpoints. */
export function cleared(board: Board): Board {
  const floor = edited(board, {
    cells: new Uint8Array(board.cells.length),
    costs: new Float64Array(),
    ...{ eastWalls: NONE, southWalls: NONE, margin: NONE, terrain: NONE, noExit: NONE },
    ...{ terrainNames: [], links: [], openings: undefined },
  });
  return { ...floor, name: "Open floor", isEdited: false, picture: undefined, stored: undefined };
}

/** The cells on a straight line, ends included, so that a quick drag leaves no gaps. */
export function line(board: Board, from: number, to: number): number[] {
  const down = rowOf(board, to) - rowOf(board, from);
  const across = colOf(board, to) - colOf(board, from);
  const steps = Math.max(Math.abs(down), Math.abs(across), 1);
  return Array.from({ length: steps + 1 }, (_, step) =>
    offsetOf(board, {
      row: rowOf(board, from) + Math.round((down * step) / steps),
      col: colOf(board, from) + Math.round((across * step) / steps),
    }),
  );
}

/** An edited board is a copy of its stored maze, and no longer follows it. */
function edited(board: Board, layers: Partial<Layers>): Board {
  const names = Object.keys(layers) as (keyof Layers)[];
  if (names.every((name) => layers[name] === board[name])) return board;
  const stored = board.stored && { ...board.stored, isLive: false };
  return { ...board, ...layers, isEdited: true, isFromBits: false, stored };
}

function opened(board: Board, cells: number[]): Board {
  return edited(board, {
    cells: withBytes(board, board.cells, cells, 0),
    margin: withBytes(board, board.margin, cells, 0),
  });
}

/** An empty array stands for all zeros. */
function withBytes(board: Board, bytes: Uint8Array, cells: number[], value: number): Uint8Array {
  if (cells.every((cell) => (bytes[cell] ?? 0) === value)) return bytes;
  const copy = bytes.length > 0 ? bytes.slice() : new Uint8Array(board.cells.length);
  for (const cell of cells) copy[cell] = value;
  return copy;
}

function costsWith(board: Board, cells: number[], cost: number): Float64Array {
  const costs =
    board.costs.length > 0 ? board.costs.slice() : new Float64Array(board.cells.length).fill(1);
  for (const cell of cells) costs[cell] = cost;
  return costs.every((each) => each === 1) ? new Float64Array() : costs;
}
