// Edits to a board. Each returns a new board, or the same one if nothing changes.

import { type Board, colOf, entryCost, isEndpoint, isWall, offsetOf, rowOf } from "./board.ts";

export type Side = "eastWalls" | "southWalls";

export function withWalls(board: Board, cells: number[]): Board {
  const changed = cells.filter((cell) => !isWall(board, cell) && !isEndpoint(board, cell));
  if (changed.length === 0) return board;
  return {
    ...board,
    cells: withBytes(board.cells, changed, 1),
    margin: withBytes(board.margin, changed, 0),
  };
}

/** Opens the cells, at this entry cost. */
export function withCost(board: Board, cells: number[], cost: number): Board {
  const differs = (cell: number): boolean => entryCost(board, cell) !== Math.fround(cost);
  const changed = cells.filter((cell) => board.cells[cell] || board.margin[cell] || differs(cell));
  if (changed.length === 0) return board;
  return {
    ...board,
    cells: withBytes(board.cells, changed, 0),
    margin: withBytes(board.margin, changed, 0),
    costs: changed.some(differs) ? costsWith(board, changed, cost) : board.costs,
  };
}

/** Raises or removes the wall between a cell and its neighbour. */
export function withSideToggled(board: Board, cell: number, side: Side): Board {
  const walls = board[side].length > 0 ? board[side] : new Uint8Array(board.cells.length);
  return { ...board, [side]: withBytes(walls, [cell], walls[cell] ? 0 : 1) };
}

export function withStart(board: Board, cell: number): Board {
  return isWall(board, cell) || cell === board.start ? board : { ...board, start: cell };
}

export function withGoalMoved(board: Board, index: number, cell: number): Board {
  if (isWall(board, cell) || board.goals.includes(cell)) return board;
  return { ...board, goals: board.goals.with(index, cell) };
}

/** Adds a goal, or removes the one that is there unless it is the last. */
export function withGoalToggled(board: Board, cell: number): Board {
  if (!board.goals.includes(cell)) {
    return isWall(board, cell) ? board : { ...board, goals: [...board.goals, cell] };
  }
  if (board.goals.length === 1) return board;
  return { ...board, goals: board.goals.filter((goal) => goal !== cell) };
}

/** An open floor of the same size, with the same endpoints. */
export function cleared(board: Board): Board {
  const none = new Uint8Array();
  return {
    ...board,
    name: "Open floor",
    cells: new Uint8Array(board.cells.length),
    costs: new Float32Array(),
    eastWalls: none,
    southWalls: none,
    margin: none,
  };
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

/** An empty array stands for all zeros, and stays empty. */
function withBytes(bytes: Uint8Array, cells: number[], value: number): Uint8Array {
  if (bytes.length === 0) return bytes;
  const copy = bytes.slice();
  for (const cell of cells) copy[cell] = value;
  return copy;
}

function costsWith(board: Board, cells: number[], cost: number): Float32Array {
  const costs =
    board.costs.length > 0 ? board.costs.slice() : new Float32Array(board.cells.length).fill(1);
  for (const cell of cells) costs[cell] = cost;
  return costs.every((each) => each === 1) ? new Float32Array() : costs;
}
