// Keeps a live board at the newest version of its stored maze.

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import { mazes } from "../api/client.ts";
import { explain, type Problem } from "../api/problem.ts";
import { type Board, isSameSize } from "./board.ts";
import { stored } from "./sources.ts";

// Without TLS a browser has six connections to a server, so tabs out of sight give theirs up.
const isInSight = signal(!document.hidden);
document.addEventListener("visibilitychange", () => {
  isInSight.value = !document.hidden;
});

export class Follower {
  readonly problem = signal<Problem>();
  private readonly attempt = signal(0);
  /** The last version that the watch announced. */
  private readonly newest = signal(0n);

  /** A version is fetched only when the page `isReady`, so that each one shown gets its route. */
  constructor(
    board: ReadonlySignal<Board | undefined>,
    isReady: ReadonlySignal<boolean>,
    show: (board: Board) => void,
  ) {
    const name = computed(() => (board.value?.stored?.isLive ? board.value.stored.name : ""));
    const version = computed(() => board.value?.stored?.version ?? 0n);
    const isDue = computed(() => this.newest.value > version.value && isReady.value);
    effect(() => {
      this.attempt.value;
      this.problem.value = undefined;
      this.newest.value = 0n;
      if (!name.value || !isInSight.value) return undefined;
      return this.run(async (signal) => {
        for await (const { info } of mazes.watchMaze({ name: name.value }, { signal })) {
          this.newest.value = info?.version ?? 0n;
        }
        throw new Error("the watch ended without a reason");
      });
    });
    effect(() => {
      version.value;
      if (!name.value || !isDue.value) return undefined;
      return this.run(async (signal) => {
        const next = await stored(name.value, this.newest.value)(signal);
        if (!signal.aborted && board.value) show(withMarkersOf(board.value, next));
      });
    });
  }

  retry(): void {
    if (this.problem.value) this.attempt.value++;
  }

  /** Starts a task whose failure lands in `problem`, and returns what stops it. */
  private run(task: (signal: AbortSignal) => Promise<void>): () => void {
    const stop = new AbortController();
    untracked(() => task(stop.signal)).catch((error) => {
      if (!stop.signal.aborted) this.problem.value = explain(error);
    });
    return () => stop.abort();
  }
}

/** A new version, with what the viewer placed on the old one. */
function withMarkersOf(old: Board, next: Board): Board {
  if (!isSameSize(old, next)) return next;
  const { start, goals, hasOwnEndpoints, stops, agents } = old;
  return { ...next, stops, agents, ...(hasOwnEndpoints && { start, goals, hasOwnEndpoints }) };
}
