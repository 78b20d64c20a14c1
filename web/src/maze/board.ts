// The maze on the page, and its conversion to and from the wire.

import { create } from "@bufbuild/protobuf";
import { type Cell, CellSchema, type Grid, GridSchema } from "../gen/labyrinth/v1/maze_pb.ts";

/**
 * A maze with its endpoints. A cell is its offset, row * width + col, and the arrays are as in
 * `Grid`. Nothing is changed in place, so boards can share arrays.
 */
export interface Board {
  readonly name: string;
  readonly height: number;
  readonly width: number;
  readonly cells: Uint8Array;
  readonly costs: Float32Array;
  readonly eastWalls: Uint8Array;
  readonly southWalls: Uint8Array;
  readonly margin: Uint8Array;
  readonly start: number | undefined;
  readonly goals: readonly number[];
}

export interface Size {
  readonly height: number;
  readonly width: number;
}

export function rowOf(size: Size, cell: number): number {
  return Math.floor(cell / size.width);
}

export function colOf(size: Size, cell: number): number {
  return cell % size.width;
}

export function offsetOf(size: Size, { row, col }: Pick<Cell, "row" | "col">): number {
  return row * size.width + col;
}

/** The cell at a row and column, unless that is outside the maze. */
export function cellAt(size: Size, row: number, col: number): number | undefined {
  const inside = row >= 0 && row < size.height && col >= 0 && col < size.width;
  return inside ? offsetOf(size, { row, col }) : undefined;
}

export function isWall(board: Board, cell: number): boolean {
  return board.cells[cell] !== 0 && !board.margin[cell];
}

export function isEndpoint(board: Board, cell: number): boolean {
  return cell === board.start || board.goals.includes(cell);
}

export function entryCost(board: Board, cell: number): number {
  return board.costs[cell] ?? 1;
}

/** A board from what `ParseMaze` or `GenerateMaze` returned. */
export function toBoard(name: string, reply: { grid?: Grid; start?: Cell; goals: Cell[] }): Board {
  const { grid, start, goals } = reply;
  if (!grid) throw new Error("the reply holds no grid");
  return {
    name,
    height: grid.height,
    width: grid.width,
    cells: grid.cells,
    costs: Float32Array.from(grid.costs),
    eastWalls: grid.eastWalls,
    southWalls: grid.southWalls,
    margin: grid.margin,
    start: start && offsetOf(grid, start),
    goals: goals.map((goal) => offsetOf(grid, goal)),
  };
}

/** The board as a grid whose markers are its endpoints. */
export function toGrid(board: Board): Grid {
  const { height, width, cells, eastWalls, southWalls, margin } = board;
  const toCell = (cell: number): Cell =>
    create(CellSchema, { row: rowOf(board, cell), col: colOf(board, cell) });
  return create(GridSchema, {
    height,
    width,
    cells,
    costs: Array.from(board.costs),
    eastWalls,
    southWalls,
    margin,
    start: board.start === undefined ? undefined : toCell(board.start),
    goals: board.goals.map(toCell),
  });
}
