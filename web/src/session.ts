// The page's state, and when a change to it starts a new search.

import { batch, computed, signal } from "@preact/signals-core";
import { explain, type Problem } from "./api/problem.ts";
import type { Board } from "./maze/board.ts";
import { History } from "./maze/history.ts";
import type { Source } from "./maze/sources.ts";
import { Searches } from "./trace/searches.ts";
import { DEFAULT_SETTINGS, type Settings } from "./trace/settings.ts";
import { Timeline } from "./trace/timeline.ts";
import { Camera } from "./view/camera.ts";
import type { NumbersName } from "./view/numbers.ts";

/** While a stroke goes on, a new search starts this often at most. */
const EDIT_INTERVAL_MS = 50;

export const TOOLS = ["inspect", "wall", "erase", "cost", "start", "goal"] as const;
export type Tool = (typeof TOOLS)[number];

export class Session {
  readonly history = new History();
  readonly board = this.history.board;
  readonly settings = signal(DEFAULT_SETTINGS);
  readonly searches = new Searches();
  readonly timeline = new Timeline(this.searches);
  readonly camera = new Camera();

  readonly tool = signal<Tool>("inspect");
  readonly brushCost = signal(5);
  readonly numbers = signal<NumbersName>("entry-cost");
  readonly selected = signal<number>();

  readonly opening = signal(false);
  /** Why the last attempt to open a maze failed, and how to repeat it. */
  private readonly failure = signal<{ problem: Problem; source: Source }>();
  /** What is wrong with the page as a whole. A refusal of one algorithm stays in its pane. */
  readonly problem = computed(
    () =>
      this.failure.value?.problem ??
      this.searches.runs.value.map((run) => run.problem.value).find((problem) => problem?.remedy),
  );

  private loading = new AbortController();
  private pendingSearch: ReturnType<typeof setTimeout> | undefined;

  /** Opens a maze and plays its search, or throws. Of two at once, the later wins. */
  async load(source: Source): Promise<void> {
    this.loading.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    this.opening.value = true;
    try {
      const board = await source(signal);
      if (signal.aborted) return;
      batch(() => {
        this.history.push(board);
        this.resetView();
        this.play();
      });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.opening.value = false;
    }
  }

  /** As `load`, but a failure lands in `problem`. */
  async open(source: Source): Promise<void> {
    try {
      await this.load(source);
    } catch (error) {
      this.failure.value = { problem: explain(error), source };
    }
  }

  configure(change: Partial<Settings>): void {
    batch(() => {
      this.settings.value = { ...this.settings.value, ...change };
      if (this.board.value) this.play();
    });
  }

  /** Makes an edit, undo or redo, and has the route follow it. */
  edit(change: (history: History) => void): void {
    const before = this.board.value;
    batch(() => {
      change(this.history);
      const after = this.board.value;
      if (after === before) return;
      if (after?.height !== before?.height || after?.width !== before?.width) {
        this.searches.clear();
        this.resetView();
      }
      this.timeline.seek(Infinity);
      this.pendingSearch ??= setTimeout(() => this.search(true), EDIT_INTERVAL_MS);
    });
  }

  retry(): void {
    const source = this.failure.value?.source;
    this.failure.value = undefined;
    if (source) void this.open(source);
    else this.play();
  }

  private play(): void {
    this.search(false);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.timeline.seek(Infinity);
    else this.timeline.replay();
  }

  private search(linger: boolean): void {
    clearTimeout(this.pendingSearch);
    this.pendingSearch = undefined;
    this.failure.value = undefined;
    const board = this.board.value;
    if (board && !missingEndpoint(board)) {
      void this.searches.start(board, this.settings.value, linger);
    } else {
      this.searches.clear();
    }
  }

  private resetView(): void {
    this.selected.value = undefined;
    this.camera.fit();
  }
}

export function missingEndpoint(board: Board): "start" | "goal" | undefined {
  if (board.start === undefined) return "start";
  return board.goals.length === 0 ? "goal" : undefined;
}
