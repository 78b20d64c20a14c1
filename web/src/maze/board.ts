// The maze on the page, and its conversion to and from the wire.

import { create } from "@bufbuild/protobuf";
import {
  type Cell,
  type Frame,
  type Grid,
  GridSchema,
  type Openings,
} from "../gen/labyrinth/v1/maze_pb.ts";

export interface Size {
  readonly height: number;
  readonly width: number;
}

/** As in `Grid`, where an optional array is empty. A cell is its offset, row * width + col. */
export interface Layers extends Size {
  readonly cells: Uint8Array;
  readonly costs: Float64Array;
  readonly eastWalls: Uint8Array;
  readonly southWalls: Uint8Array;
  readonly margin: Uint8Array;
  readonly terrain: Uint8Array;
  readonly terrainNames: readonly string[];
  readonly noExit: Uint8Array;
  readonly links: readonly Link[];
  readonly frame: Frame | undefined;
  readonly openings: Openings | undefined;
}

export interface Link {
  readonly source: number;
  readonly target: number;
  readonly cost: number;
}

export interface Agent {
  readonly start: number;
  readonly goal: number;
}

/** A maze and all that stands on it. Nothing is changed in place, so boards can share arrays. */
export interface Board extends Layers {
  readonly name: string;
  readonly start: number | undefined;
  readonly goals: readonly number[];
  /** Whether the viewer has placed the start or the goals, which a new version then leaves. */
  readonly hasOwnEndpoints?: boolean;
  /** A tour's stops, after the start. */
  readonly stops: readonly number[];
  readonly agents: readonly Agent[];
  /** Whether the layers differ from what the name stands for. */
  readonly isEdited?: boolean;
  /** Whether it was read from zeros and ones, which some people mean the other way round. */
  readonly isFromBits?: boolean;
  readonly picture?: Picture;
  /** The stored maze that it came from, and whether it keeps up with that. */
  readonly stored?: { readonly name: string; readonly version: bigint; readonly isLive: boolean };
}

export interface Picture {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly bitmap: ImageBitmap;
  /** The cells as they were read from it. */
  readonly cells: Uint8Array;
}

export type RowCol = Pick<Cell, "row" | "col">;

export function rowOf(size: Size, cell: number): number {
  return Math.floor(cell / size.width);
}

export function colOf(size: Size, cell: number): number {
  return cell % size.width;
}

export function rowColOf(size: Size, cell: number): RowCol {
  return { row: rowOf(size, cell), col: colOf(size, cell) };
}

export function offsetOf(size: Size, { row, col }: RowCol): number {
  return row * size.width + col;
}

/** The cell at a row and column, unless that is outside the maze. */
export function cellAt(size: Size, row: number, col: number): number | undefined {
  const inside = row >= 0 && row < size.height && col >= 0 && col < size.width;
  return inside ? offsetOf(size, { row, col }) : undefined;
}

export function isSameSize(one: Size | undefined, other: Size | undefined): boolean {
  return one?.height === other?.height && one?.width === other?.width;
}

export function isWall(board: Board, cell: number): boolean {
  return board.cells[cell] !== 0 && !board.margin[cell];
}

export function entryCost(board: Board, cell: number): number {
  return board.costs[cell] ?? 1;
}

/** Empty for a cell without one. */
export function terrainAt(board: Board, cell: number): string {
  return board.terrainNames[board.terrain[cell]] ?? "";
}

/** A board from a grid, and the endpoints that the server found for it. */
export function toBoard(name: string, reply: { grid?: Grid; start?: Cell; goals: Cell[] }): Board {
  const { grid, start, goals } = reply;
  if (!grid) throw new Error("the reply holds no grid");
  const { height, width, cells, eastWalls, southWalls, margin } = grid;
  const { terrain, terrainNames, noExit, frame, openings } = grid;
  const at = (cell: RowCol = { row: 0, col: 0 }): number => offsetOf(grid, cell);
  // What the border suggests may be a wall. Then it is better to ask.
  const isOpen = (cell: RowCol): boolean => !cells[at(cell)] || Boolean(margin[at(cell)]);
  return {
    ...{ name, height, width, cells, eastWalls, southWalls, margin },
    ...{ terrain, terrainNames, noExit, frame, openings },
    costs: Float64Array.from(grid.exactCosts.length ? grid.exactCosts : grid.costs.map(asWritten)),
    links: grid.links.map((it) => ({
      source: at(it.source),
      target: at(it.target),
      cost: it.cost,
    })),
    start: start && (grid.start || isOpen(start)) ? at(start) : undefined,
    goals: (grid.goals.length > 0 ? goals : goals.filter(isOpen)).map((goal) => at(goal)),
    stops: [],
    agents: [],
  };
}

/** The board as a grid whose markers are its endpoints. */
export function toGrid(board: Board): Grid {
  const { height, width, cells, eastWalls, southWalls, margin } = board;
  const { terrain, noExit, frame, openings } = board;
  const at = (cell: number): RowCol => rowColOf(board, cell);
  const costs = Array.from(board.costs);
  return create(GridSchema, {
    ...{ height, width, cells, costs, eastWalls, southWalls, margin },
    ...{ terrain, terrainNames: [...board.terrainNames], noExit, frame, openings },
    exactCosts: costs.every((cost) => asWritten(Math.fround(cost)) === cost) ? [] : costs,
    links: board.links.map((it) => ({ ...it, source: at(it.source), target: at(it.target) })),
    start: board.start === undefined ? undefined : at(board.start),
    goals: board.goals.map(at),
  });
}

/** A float as the server widens it: to the short decimal that it stands for, if there is one. */
function asWritten(cost: number): number {
  const decimal = Math.round(cost * 1e4) / 1e4;
  return Math.fround(decimal) === cost ? decimal : cost;
}
