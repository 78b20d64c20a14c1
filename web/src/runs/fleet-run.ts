// A fleet's plan, played a tick at a time. Each better plan takes the place of the one before.

import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { batch, computed, signal } from "@preact/signals-core";
import { solver } from "../api/client.ts";
import { formatNumber } from "../format.ts";
import type { SolveFleetResponse } from "../gen/labyrinth/v1/fleet_pb.ts";
import { Outcome } from "../gen/labyrinth/v1/query_pb.ts";
import { rowColOf } from "../maze/board.ts";
import { walk } from "../maze/routes.ts";
import type { Findings } from "../view/scene.ts";
import { CHEAPEST, type Maze, Run, SEARCHING, type Summary, type Verdict } from "./run.ts";

export class FleetRun extends Run {
  readonly trace = undefined;
  readonly title = "Fleet";
  private readonly plan = signal<SolveFleetResponse>();
  private readonly plans = signal(0);
  private readonly paths = computed(() =>
    this.plan.value?.routes.map(
      (route, at) => walk(this.board, this.board.agents[at].start, route)[0],
    ),
  );

  findingsAt(time: number): Findings {
    return { paths: this.paths.value, time, stranded: this.plan.value?.unreachable };
  }

  protected summarise(): Summary {
    const plan = this.plan.value;
    const found = plan?.outcome === Outcome.FOUND ? plan : undefined;
    const figures = {
      Agents: this.board.agents.length,
      Plans: found && this.plans.value,
      Ticks: found?.makespan,
      Cost: found && Number(found.cost),
    };
    if (!plan) return { verdict: SEARCHING, figures };
    if (!found) {
      const remark = plan.unreachable.length
        ? `Agent ${plan.unreachable.map((place) => place + 1).join(", ")} cannot reach its goal.`
        : "The agents cannot get past each other.";
      return { verdict: { tone: "bad", text: "No plan" }, figures, remark };
    }
    const letters = found.routes.map((route, at) => `${at + 1}:${route}`).join("\n");
    return { verdict: this.verdictOn(found), figures, letters };
  }

  private verdictOn({ optimal, cost, lowerBound }: SolveFleetResponse): Verdict {
    if (optimal) return CHEAPEST;
    if (!this.settled.value) return { tone: "neutral", text: "Improving" };
    const excess = Math.ceil((1000 * Number(cost - lowerBound)) / Number(lowerBound)) / 10;
    return { tone: "good", text: `Within ${formatNumber(excess)}% of cheapest` };
  }

  protected async ask(maze: Maze, signal: AbortSignal): Promise<void> {
    const { board } = this;
    const agents = board.agents.map(({ start, goal }) => ({
      start: rowColOf(board, start),
      goal: rowColOf(board, goal),
    }));
    // Of a profile, the page offers a fleet only what it can honour.
    const profile = { terrainCosts: this.rules.profile.terrainCosts };
    const improveFor = durationFromMs(Math.round(1000 * this.settings.improveFor));
    for await (const plan of solver.solveFleet({ maze, agents, profile, improveFor }, { signal })) {
      batch(() => {
        this.plan.value = plan;
        this.plans.value++;
        this.length.value = plan.makespan;
      });
    }
  }
}
