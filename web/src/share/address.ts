// What a reload opens. The address names a maze only while that maze is on show, and the tab's
// own storage keeps the work in hand.

import { effect } from "@preact/signals-core";
import type { Board } from "../maze/board.ts";
import { EXAMPLES } from "../maze/examples.ts";
import type { Session } from "../session.ts";
import type { Settings } from "../settings.ts";
import { readLink, readWork, writeWork } from "./link.ts";

const KEY = "labyrinth-work";

/** Opens the link in the address, or else the tab's last work, or else the puzzle. */
export function followAddress(session: Session): void {
  /** What the address stands for, once it is open. */
  let named: { board: Board; settings?: Settings } | undefined;
  const follow = (): Promise<void> => {
    if (location.hash.length <= 1) {
      const kept = recall();
      const { source, settings } = kept ? readWork(kept) : EXAMPLES.puzzle;
      return session.open(source, settings);
    }
    const { source, settings } = readLink(location.hash.slice(1));
    return session.open(async (signal) => {
      named = { board: await source(signal) };
      return named.board;
    }, settings);
  };
  window.addEventListener("hashchange", follow);
  effect(() => {
    const [board, settings] = [session.board.value, session.settings.value];
    if (named && named.board === board) named.settings ??= settings;
    if (!board || (named?.board === board && named.settings === settings)) return;
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  });
  keepWork(session);
  void follow();
}

function recall(): string | null {
  try {
    return sessionStorage.getItem(KEY);
  } catch {
    return null;
  }
}

/** Writes one at a time, and always the newest. Leaving with edits that are not kept asks first. */
function keepWork({ board, settings }: Session): void {
  let [isStale, isWriting] = [false, false];
  let kept: Board | undefined;
  const write = async (): Promise<void> => {
    isWriting = true;
    while (isStale) {
      isStale = false;
      const current = board.peek();
      if (!current) break;
      const work = await writeWork(current, settings.peek());
      try {
        // If the new work does not fit, the old must not come back in its place.
        sessionStorage.removeItem(KEY);
        sessionStorage.setItem(KEY, work);
        kept = current;
      } catch {
        kept = undefined;
      }
    }
    isWriting = false;
  };
  effect(() => {
    isStale = Boolean(settings.value && board.value);
    if (!isWriting) void write();
  });
  window.addEventListener("beforeunload", (event) => {
    if (board.value?.isEdited && board.value !== kept) event.preventDefault();
  });
}
