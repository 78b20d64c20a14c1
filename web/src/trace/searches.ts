import { computed, signal } from "@preact/signals-core";
import { type Board, toGrid } from "../maze/board.ts";
import { Run } from "./run.ts";
import type { Settings } from "./settings.ts";

/** How long an outdated picture may stay up, so that a quick answer replaces it without a blink. */
const GRACE_MS = 150;

/** The runs on show, one a pane. Starting new ones cancels the old. */
export class Searches {
  readonly runs = signal<readonly Run[]>([]);
  /** The visits of the longest run. */
  readonly length = computed(() => Math.max(0, ...this.runs.value.map((run) => run.visits.value)));
  readonly settled = computed(() => this.runs.value.every((run) => run.settled));
  private current = new AbortController();

  /** With `linger`, the old runs stay on show until the new ones end or the grace does. */
  async start(board: Board, settings: Settings, linger: boolean): Promise<void> {
    this.stop();
    const { signal } = this.current;
    const grid = toGrid(board);
    const runs = settings.algorithms.map((algorithm) => new Run(board, algorithm));
    const ended = Promise.all(runs.map((run) => run.follow(grid, settings, signal)));
    if (linger) await Promise.race([ended, new Promise((wake) => setTimeout(wake, GRACE_MS))]);
    if (!signal.aborted) this.runs.value = runs;
  }

  clear(): void {
    this.stop();
    this.runs.value = [];
  }

  private stop(): void {
    this.current.abort();
    this.current = new AbortController();
  }
}
