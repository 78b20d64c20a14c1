// The cells that the start reaches within a cost, played from the cheapest to the dearest.

import { solver } from "../api/client.ts";
import { formatCount, formatNumber } from "../format.ts";
import type { Findings } from "../view/scene.ts";
import { type Maze, Run, SEARCHING, type Summary } from "./run.ts";
import { Trace } from "./trace.ts";

export class ReachRun extends Run {
  readonly trace = new Trace(this.board);
  readonly title = "Reach";

  findingsAt(): Findings {
    return {};
  }

  protected summarise(moment: number): Summary {
    const cells = Math.min(moment, this.length.value);
    const dearest =
      cells > 0 ? this.trace.entryOf(this.trace.cellOfVisit(cells), cells) : undefined;
    const figures = { Cells: cells, Cost: dearest?.cost };
    if (!this.settled.value || this.problem.value || cells < this.length.value) {
      return { verdict: SEARCHING, figures };
    }
    if (this.truncated.value) return { verdict: { tone: "poor", text: "Cut off" }, figures };
    const limit = formatNumber(this.settings.maxCost);
    return {
      verdict: { tone: "good", text: `Within ${limit}` },
      figures,
      remark: `The start reaches ${formatCount(cells, "cell")} for ${limit} or less.`,
    };
  }

  protected async ask(maze: Maze, cancelled: AbortSignal): Promise<void> {
    const { diagonal, profile } = this.rules;
    const hangUp = new AbortController();
    const stream = solver.computeReach(
      // The page offers no turn cost here, as a reach has none.
      { maze, diagonal, profile: { ...profile, turnCost: 0 }, maxCost: this.settings.maxCost },
      { signal: AbortSignal.any([cancelled, hangUp.signal]) },
    );
    for await (const cells of stream) {
      this.trace.append({ ...cells, estimates: [], frontier: [] });
      this.length.value = this.trace.visits;
      if (this.trace.truncated) {
        this.truncated.value = true;
        return hangUp.abort();
      }
    }
  }
}
