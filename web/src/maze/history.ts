import { computed, signal } from "@preact/signals-core";
import type { Board } from "./board.ts";

const MAX_STEPS = 200;
/** Bounds the memory that undoing holds on to, however large the mazes. */
const MAX_BYTES = 128 << 20;

interface Boards {
  readonly past: readonly Board[];
  readonly present?: Board;
  readonly future: readonly Board[];
}

/** The current board, with undo and redo. */
export class History {
  private readonly boards = signal<Boards>({ past: [], future: [] });
  readonly board = computed(() => this.boards.value.present);
  readonly canUndo = computed(() => this.boards.value.past.length > 0);
  readonly canRedo = computed(() => this.boards.value.future.length > 0);
  /** Changes with each new step, undo and redo, but not when a step is amended. */
  step = 0;

  /** Makes a new step. */
  push(board: Board): void {
    const { past, present } = this.boards.value;
    if (board === present) return;
    this.step++;
    this.boards.value = {
      past: present ? newest([...past, present]) : [],
      present: board,
      future: [],
    };
  }

  /** Adds to the latest step, so that a whole stroke is undone at once. */
  amend(board: Board): void {
    this.boards.value = { ...this.boards.value, present: board };
  }

  undo(): void {
    const { past, present, future } = this.boards.value;
    if (!present || past.length === 0) return;
    this.step++;
    this.boards.value = {
      past: past.slice(0, -1),
      present: past.at(-1),
      future: [present, ...future],
    };
  }

  redo(): void {
    const { past, present, future } = this.boards.value;
    if (!present || future.length === 0) return;
    this.step++;
    this.boards.value = { past: [...past, present], present: future[0], future: future.slice(1) };
  }
}

/** The newest boards that fit the limits, and always the last. */
function newest(boards: Board[]): Board[] {
  const counted = new Set<unknown>();
  let bytes = 0;
  const tooOld = boards.findLastIndex((board, index) => {
    for (const layer of Object.values(board)) {
      if (ArrayBuffer.isView(layer) && !counted.has(layer)) bytes += layer.byteLength;
      counted.add(layer);
    }
    return bytes > MAX_BYTES && index < boards.length - 1;
  });
  return boards.slice(tooOld + 1).slice(-MAX_STEPS);
}
