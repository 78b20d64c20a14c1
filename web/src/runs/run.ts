// One question about one board, as its answer streams in and is played.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals-core";
import { explain, type Problem } from "../api/problem.ts";
import type { Grid, MazeSchema } from "../gen/labyrinth/v1/maze_pb.ts";
import type { ProfileSchema } from "../gen/labyrinth/v1/query_pb.ts";
import type { Board } from "../maze/board.ts";
import { CHOICES, type Settings } from "../settings.ts";
import type { Findings } from "../view/scene.ts";
import type { Trace } from "./trace.ts";

export interface Verdict {
  readonly tone: "good" | "poor" | "bad" | "neutral";
  readonly text: string;
}

/** How a run stands at a moment, in words. */
export interface Summary {
  readonly verdict: Verdict;
  /** By label. A figure is absent until playback has come to it. */
  readonly figures: Readonly<Record<string, number | undefined>>;
  /** The answer as the server spells it, or else a remark in its place. */
  readonly letters?: string;
  readonly remark?: string;
}

export type Maze = MessageInitShape<typeof MazeSchema>;

export abstract class Run {
  /** The visits, steps or ticks that have come in. */
  readonly length = signal(0);
  readonly settled = signal(false);
  readonly problem = signal<Problem>();
  /** Whether visits were left out for passing the page's limit. */
  readonly truncated = signal(false);
  /** The cells met, for a run that visits them. */
  abstract readonly trace: Trace | undefined;
  private readonly cancelled = new AbortController();

  constructor(
    readonly board: Board,
    readonly settings: Settings,
  ) {}

  abstract get title(): string;
  /** What to draw. Between two ticks a fleet is on its way, so `time` need not be whole. */
  abstract findingsAt(time: number): Findings;
  protected abstract summarise(moment: number): Summary;
  protected abstract ask(maze: Maze, signal: AbortSignal): Promise<void>;

  summaryAt(moment: number): Summary {
    const summary = this.summarise(moment);
    return this.problem.value ? { ...summary, verdict: { tone: "bad", text: "Failed" } } : summary;
  }

  /** Asks the server. A failure lands in `problem`. */
  async follow(grid: Grid): Promise<void> {
    const { signal } = this.cancelled;
    try {
      await this.ask({ source: { case: "grid", value: grid } }, signal);
    } catch (error) {
      if (!signal.aborted) this.problem.value = explain(error);
    }
    if (!signal.aborted) this.settled.value = true;
  }

  cancel(): void {
    this.cancelled.abort();
  }

  protected get rules() {
    const { diagonal, size, radius, turnCost, terrainCosts } = this.settings;
    const known = [...terrainCosts].filter(([name]) => this.board.terrainNames.includes(name));
    const profile: MessageInitShape<typeof ProfileSchema> = {
      size: size > 1 ? size : 0,
      radius,
      turnCost,
      terrainCosts: Object.fromEntries(known),
    };
    return { diagonal: CHOICES.diagonal[diagonal].wire, profile };
  }
}

export const SEARCHING: Verdict = { tone: "neutral", text: "Searching" };
export const CHEAPEST: Verdict = { tone: "good", text: "Cheapest" };
