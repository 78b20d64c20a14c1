// Tells a server that hangs from one that is only slow: while a call is open, the page keeps
// asking it for something that takes no work.

import type { Interceptor } from "@connectrpc/connect";
import { computed, effect, signal } from "@preact/signals-core";

const INTERVAL_MS = 1500;
const PATIENCE_MS = 4000;

const openCalls = signal(0);
const unanswered = signal(false);
const isWaiting = computed(() => openCalls.value > 0);

/** Whether a call is open, and the server answers nothing. */
export const isSilent = computed(() => isWaiting.value && unanswered.value);

/** A call's signal aborts however the call ends. */
export const watchWhileOpen: Interceptor = (next) => (request) => {
  const count = (change: number): void => {
    openCalls.value = openCalls.peek() + change;
  };
  if (!request.signal.aborted) {
    count(1);
    request.signal.addEventListener("abort", () => count(-1));
  }
  return next(request);
};

/** Reports every so often whether the server answers, until the returned function is called. */
export function takePulse(report: (answers: boolean) => void): () => void {
  let stopped = false;
  let timer = setTimeout(async function ask() {
    const request = { method: "HEAD", cache: "no-store" } as const;
    const answers = await fetch("icon.svg", {
      ...request,
      signal: AbortSignal.timeout(PATIENCE_MS),
    })
      .then(({ ok }) => ok)
      .catch(() => false);
    if (stopped) return;
    timer = setTimeout(ask, INTERVAL_MS);
    report(answers);
  }, INTERVAL_MS);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

effect(() => {
  unanswered.value = false;
  if (!isWaiting.value) return undefined;
  return takePulse((answers) => {
    unanswered.value = !answers;
  });
});
