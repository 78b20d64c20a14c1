// One algorithm's search for a route.

import { computed, signal } from "@preact/signals-core";
import { solver } from "../api/client.ts";
import { formatNumber } from "../format.ts";
import { Outcome, type Solution } from "../gen/labyrinth/v1/query_pb.ts";
import type { Board } from "../maze/board.ts";
import { wayOf } from "../maze/routes.ts";
import { ALGORITHMS, type AlgorithmName, CHOICES, type Settings } from "../settings.ts";
import type { Findings } from "../view/scene.ts";
import { CHEAPEST, type Maze, Run, SEARCHING, type Summary, type Verdict } from "./run.ts";
import { Trace } from "./trace.ts";

/** Large enough to stream at full speed, small enough to decode between two frames. */
const BATCH_SIZE = 8192;
/** Two sums of the same steps may differ by this share, for being added in another order. */
const ROUNDING = 1e-9;

export class RouteRun extends Run {
  readonly trace = new Trace(this.board);
  /** What runs, once the server has said. */
  readonly algorithm = signal<AlgorithmName>("auto");
  readonly solution = signal<Solution>();
  /** The cost of a cheapest route, asked for when the algorithm does not promise one. */
  private readonly bestCost = signal<number>();
  private readonly way = computed(
    () => this.solution.value && wayOf(this.board, this.solution.value),
  );

  constructor(board: Board, settings: Settings, algorithm: AlgorithmName) {
    super(board, settings);
    this.algorithm.value = algorithm;
  }

  get title(): string {
    return ALGORITHMS[this.algorithm.value].label;
  }

  findingsAt(time: number): Findings {
    const way = time >= this.length.value ? this.way.value : undefined;
    return way ? { way } : { isProbing: true };
  }

  protected summarise(moment: number): Summary {
    const solution = moment >= this.length.value ? this.solution.value : undefined;
    const routed = solution?.end && solution;
    const { smooth } = this.settings;
    const length = this.board.frame ? "Metres" : smooth && "Length";
    return {
      verdict: solution ? this.verdictOn(solution) : SEARCHING,
      figures: {
        Visits: solution?.visited ?? Math.min(moment, this.length.value),
        ...(length ? { [length]: routed?.length } : { Steps: routed?.steps }),
        Cost: routed?.cost,
      },
      letters: solution?.route,
      remark: solution && remarkOn(solution),
    };
  }

  private verdictOn({ outcome, optimal, cost }: Solution): Verdict {
    const best = this.bestCost.value;
    if (outcome === Outcome.NO_ROUTE) return { tone: "bad", text: "No route" };
    if (outcome === Outcome.NEAREST) return { tone: "poor", text: "Nearest cell only" };
    if (optimal) return CHEAPEST;
    if (best === undefined) return { tone: "neutral", text: "Found" };
    if (cost - best <= best * ROUNDING) return { tone: "good", text: "Cheapest this time" };
    return { tone: "poor", text: `${formatNumber(cost - best)} over cheapest` };
  }

  protected async ask(maze: Maze, signal: AbortSignal): Promise<void> {
    const { nearest, smooth, within, snap } = this.settings;
    const heading = CHOICES.heading[this.settings.heading].wire;
    const rules = { ...this.rules, nearest, within, snap, heading };
    const request = () => {
      const algorithm = ALGORITHMS[this.algorithm.peek()].wire;
      return { maze, query: { ...rules, smooth, algorithm } };
    };
    const solution =
      (await this.record(request(), signal)) ??
      (await solver.solve(request(), { signal })).solution;
    this.solution.value = solution;
    if (solution?.outcome === Outcome.FOUND && !solution.optimal) {
      const best = await solver.solve({ maze, query: rules }, { signal });
      this.bestCost.value = best.solution?.cost;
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
      if (event.case === "started") {
        const names = Object.keys(ALGORITHMS) as AlgorithmName[];
        const name = names.find((it) => ALGORITHMS[it].wire === event.value.algorithm);
        this.algorithm.value = name ?? "auto";
      }
      if (event.case === "solution") solution = event.value;
      if (event.case !== "batch") continue;
      this.trace.append(event.value);
      this.length.value = this.trace.visits;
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

function remarkOn({ outcome }: Solution): string {
  if (outcome === Outcome.NO_ROUTE) return "No route: no goal can be reached from the start.";
  return outcome === Outcome.FOUND ? "The start is a goal." : "The start is the nearest cell.";
}
