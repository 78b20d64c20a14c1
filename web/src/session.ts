// The page's state, and when a change to it starts a new search.

import { batch, computed, effect, signal } from "@preact/signals-core";
import { explain, type Problem, SILENCE } from "./api/problem.ts";
import { isSilent, takePulse } from "./api/pulse.ts";
import { isSameSize } from "./maze/board.ts";
import { Follower } from "./maze/follower.ts";
import { History } from "./maze/history.ts";
import { missingMarker } from "./maze/markers.ts";
import type { Source } from "./maze/sources.ts";
import { Searches } from "./runs/searches.ts";
import { Timeline } from "./runs/timeline.ts";
import { DEFAULT_SETTINGS, DISPLAY_ONLY, PLAIN_AGENT, type Settings } from "./settings.ts";
import { Camera } from "./view/camera.ts";

/** While a stroke goes on, a new search starts this often at most. */
const EDIT_INTERVAL_MS = 50;

export const TOOLS = [
  "inspect",
  "wall",
  "erase",
  "cost",
  "start",
  "goal",
  "stop",
  "agent",
  "terrain",
  "one-way",
  "link",
] as const;
export type Tool = (typeof TOOLS)[number];

export class Session {
  readonly history = new History();
  readonly board = this.history.board;
  readonly settings = signal(DEFAULT_SETTINGS);
  readonly mode = computed(() => this.settings.value.mode);
  readonly searches = new Searches();
  readonly timeline = new Timeline(this.searches, this.mode);
  readonly camera = new Camera();

  readonly tool = signal<Tool>("inspect");
  readonly selected = signal<number>();
  /** The first end of a link or an agent, while the second is still to be clicked. */
  readonly anchor = signal<number>();

  /** Stops the opening of a maze, while there is one. */
  private readonly loading = signal<AbortController>();
  private readonly pendingSearch = signal<ReturnType<typeof setTimeout>>();
  readonly isOpening = computed(() => this.loading.value !== undefined);
  readonly isBusy = computed(
    () =>
      this.isOpening.value ||
      this.pendingSearch.value !== undefined ||
      !this.searches.settled.value,
  );

  readonly follower = new Follower(
    this.board,
    computed(() => !this.isBusy.value),
    (board) => this.change((history) => history.amend(board)),
  );

  /** Why the last attempt to open a maze failed, and how to repeat it. */
  private readonly failure = signal<{ problem: Problem; again: () => void }>();
  readonly failedRun = computed(() => this.searches.runs.value.find((run) => run.problem.value));
  readonly problem = computed(
    () =>
      (isSilent.value ? SILENCE : undefined) ??
      this.failure.value?.problem ??
      this.follower.problem.value ??
      this.failedRun.value?.problem.value,
  );

  constructor() {
    effect(() =>
      this.problem.value?.cure === "wait"
        ? takePulse((answers) => answers && this.retry())
        : undefined,
    );
  }

  /**
   * Opens a maze and plays its search, or throws. Returns false if it was cancelled: by another
   * maze, by an edit or by `cancelLoad`.
   */
  async load(source: Source, settings: Partial<Settings> = PLAIN_AGENT): Promise<boolean> {
    const loading = new AbortController();
    this.loading.value?.abort();
    this.loading.value = loading;
    try {
      const board = await source(loading.signal);
      if (loading.signal.aborted) return false;
      batch(() => {
        this.settings.value = { ...this.settings.value, ...settings };
        this.history.push(board);
        this.resetView();
        this.play();
      });
      return true;
    } catch (error) {
      if (loading.signal.aborted) return false;
      throw error;
    } finally {
      if (this.loading.value === loading) this.loading.value = undefined;
    }
  }

  cancelLoad(): void {
    this.loading.value?.abort();
    this.loading.value = undefined;
  }

  /** As `load`, but a failure lands in `problem`. */
  async open(source: Source, settings?: Partial<Settings>): Promise<void> {
    try {
      await this.load(source, settings);
    } catch (error) {
      this.failure.value = { problem: explain(error), again: () => this.open(source, settings) };
    }
  }

  configure(change: Partial<Settings>): void {
    batch(() => {
      this.settings.value = { ...this.settings.value, ...change };
      const searches = Object.keys(change).some((name) => !DISPLAY_ONLY.includes(name));
      if (this.board.value && searches) this.play();
    });
  }

  /** The other panes keep their place on the timeline. */
  closePane(index: number): void {
    const algorithms = this.settings.value.algorithms.toSpliced(index, 1);
    batch(() => {
      this.settings.value = { ...this.settings.value, algorithms };
      this.searches.remove(index);
    });
  }

  /** Makes an edit, undo or redo, and shows the route that follows it. */
  edit(change: (history: History) => void): void {
    batch(() => {
      if (!this.change(change)) return;
      this.cancelLoad();
      // A fleet is edited where it sets out.
      this.timeline.seek(this.mode.value === "fleet" ? 0 : Infinity);
    });
  }

  retry(): void {
    const again = this.failure.value?.again;
    batch(() => {
      this.failure.value = undefined;
      this.follower.retry();
      if (again) again();
      else if (this.failedRun.value) this.play();
    });
  }

  /** Returns whether the board changed. */
  private change(change: (history: History) => void): boolean {
    const before = this.board.value;
    return batch(() => {
      change(this.history);
      if (this.board.value === before) return false;
      if (!isSameSize(this.board.value, before)) {
        this.searches.clear();
        this.resetView();
      }
      this.pendingSearch.value ??= setTimeout(() => this.search(true), EDIT_INTERVAL_MS);
      return true;
    });
  }

  private play(): void {
    this.search(false);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.timeline.seek(Infinity);
    else this.timeline.replay();
  }

  private search(linger: boolean): void {
    const [board, settings] = [this.board.value, this.settings.value];
    batch(() => {
      clearTimeout(this.pendingSearch.value);
      this.pendingSearch.value = undefined;
      this.failure.value = undefined;
      if (!board || missingMarker(board, settings.mode)) this.searches.clear();
      else void this.searches.start(board, settings, linger);
    });
  }

  private resetView(): void {
    this.selected.value = this.anchor.value = undefined;
    this.camera.fit();
  }
}
