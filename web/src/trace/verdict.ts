import { formatNumber } from "../format.ts";
import { Outcome } from "../gen/labyrinth/v1/query_pb.ts";
import type { Run } from "./run.ts";

/** Two sums of the same steps may differ by this share, for being added in another order. */
const ROUNDING = 1e-9;

export interface Verdict {
  readonly tone: "good" | "poor" | "bad" | "neutral";
  readonly text: string;
}

/** How a run stands at a moment, in a few words. */
export function verdictOf(run: Run, moment: number): Verdict {
  const solution = run.solutionAt(moment);
  const best = run.bestCost.value;
  if (run.problem.value) return { tone: "bad", text: "Failed" };
  if (!solution) return { tone: "neutral", text: "Searching" };
  if (solution.outcome === Outcome.NO_ROUTE) return { tone: "bad", text: "No route" };
  if (solution.outcome === Outcome.NEAREST) return { tone: "poor", text: "Nearest cell only" };
  if (solution.optimal) return { tone: "good", text: "Cheapest" };
  if (best === undefined) return { tone: "neutral", text: "Found" };
  const excess = solution.cost - best;
  if (excess <= best * ROUNDING) return { tone: "good", text: "Cheapest this time" };
  return { tone: "poor", text: `${formatNumber(excess)} over cheapest` };
}
