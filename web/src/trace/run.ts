// One algorithm's search of one board, as it streams in.

import { signal } from "@preact/signals-core";
import { solver } from "../api/client.ts";
import { explain, type Problem } from "../api/problem.ts";
import type { Grid } from "../gen/labyrinth/v1/maze_pb.ts";
import { Outcome, type Solution } from "../gen/labyrinth/v1/query_pb.ts";
import type { Board } from "../maze/board.ts";
import { ALGORITHMS, type AlgorithmName, DIAGONALS, type Settings } from "./settings.ts";
import { Trace } from "./trace.ts";

/** Large enough to stream at full speed, small enough to decode between two frames. */
const BATCH_SIZE = 8192;

export class Run {
  readonly trace: Trace;
  /** Follows `trace.visits`, for whatever draws the trace. */
  readonly visits = signal(0);
  readonly truncated = signal(false);
  readonly solution = signal<Solution>();
  /** The cost of a cheapest route, asked for when the algorithm does not promise one. */
  readonly bestCost = signal<number>();
  readonly problem = signal<Problem>();

  constructor(
    readonly board: Board,
    readonly algorithm: AlgorithmName,
  ) {
    this.trace = new Trace(board);
  }

  get settled(): boolean {
    return this.solution.value !== undefined || this.problem.value !== undefined;
  }

  /** The solution, once playback has come as far as this search's end. */
  solutionAt(moment: number): Solution | undefined {
    return moment >= this.visits.value ? this.solution.value : undefined;
  }

  /** Runs the search on the server. A failure lands in `problem`. */
  async follow(grid: Grid, settings: Settings, signal: AbortSignal): Promise<void> {
    const maze = { source: { case: "grid", value: grid } } as const;
    const rules = { diagonal: DIAGONALS[settings.diagonal].wire, nearest: settings.nearest };
    const algorithm = ALGORITHMS[this.algorithm].wire;
    const request = { maze, query: { ...rules, algorithm, includeTurningPoints: true } };
    try {
      const solution =
        (await this.record(request, signal)) ?? (await solver.solve(request, { signal })).solution;
      this.solution.value = solution;
      if (solution?.outcome === Outcome.FOUND && !solution.optimal) {
        const best = await solver.solve({ maze, query: rules }, { signal });
        this.bestCost.value = best.solution?.cost;
      }
    } catch (error) {
      if (!signal.aborted) this.problem.value = explain(error);
    }
  }

  /** Streams the trace in, to its solution. At the page's limit it hangs up and returns none. */
  private async record(
    request: Parameters<typeof solver.solve>[0],
    cancelled: AbortSignal,
  ): Promise<Solution | undefined> {
    const hangUp = new AbortController();
    const stream = solver.solveTrace(
      { maze: request.maze, query: request.query, batchSize: BATCH_SIZE, includeFrontier: true },
      { signal: AbortSignal.any([cancelled, hangUp.signal]) },
    );
    let solution: Solution | undefined;
    for await (const { event } of stream) {
      if (event.case === "solution") solution = event.value;
      if (event.case !== "batch") continue;
      this.trace.append(event.value);
      this.visits.value = this.trace.visits;
      if (this.trace.truncated) {
        this.truncated.value = true;
        hangUp.abort();
        return undefined;
      }
    }
    if (!solution) throw new Error("the trace ended without a solution");
    return solution;
  }
}
