import { computed, signal } from "@preact/signals-core";
import { type Board, toGrid } from "../maze/board.ts";
import type { Settings } from "../settings.ts";
import { FleetRun } from "./fleet-run.ts";
import { ReachRun } from "./reach-run.ts";
import { RouteRun } from "./route-run.ts";
import type { Run } from "./run.ts";
import { TourRun } from "./tour-run.ts";

/** How long an outdated picture may stay up, so that a quick answer replaces it without a blink. */
const GRACE_MS = 150;

/** The runs on show, one a pane. Starting new ones cancels the old. */
export class Searches {
  readonly runs = signal<readonly Run[]>([]);
  /** The newest runs, which may not be on show yet. */
  private readonly latest = signal<readonly Run[]>([]);
  /** That of the longest run. */
  readonly length = computed(() => Math.max(0, ...this.runs.value.map((run) => run.length.value)));
  readonly settled = computed(() =>
    this.latest.value.every((run) => run.settled.value && this.runs.value.includes(run)),
  );

  /** With `linger`, the old runs stay on show until the new ones end or the grace does. */
  async start(board: Board, settings: Settings, linger: boolean): Promise<void> {
    const grid = toGrid(board);
    const runs = runsFor(board, settings);
    this.replace(runs);
    const ended = Promise.all(runs.map((run) => run.follow(grid)));
    if (linger) await Promise.race([ended, new Promise((wake) => setTimeout(wake, GRACE_MS))]);
    if (runs.includes(this.latest.value[0])) this.runs.value = this.latest.value;
  }

  /** Drops one pane's run, and leaves the others as they are. */
  remove(index: number): void {
    this.replace(this.latest.value.toSpliced(index, 1));
    this.runs.value = this.latest.value;
  }

  clear(): void {
    this.replace([]);
    this.runs.value = [];
  }

  private replace(runs: readonly Run[]): void {
    for (const run of this.latest.value) if (!runs.includes(run)) run.cancel();
    this.latest.value = runs;
  }
}

function runsFor(board: Board, settings: Settings): Run[] {
  const { mode, algorithms } = settings;
  if (mode === "route") return algorithms.map((name) => new RouteRun(board, settings, name));
  return [new { reach: ReachRun, tour: TourRun, fleet: FleetRun }[mode](board, settings)];
}
