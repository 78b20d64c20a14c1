// Share links, both ways, and the picture.

import { explain } from "../api/problem.ts";
import { puzzle } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { readLink, writeLink } from "../share/link.ts";
import { takePicture } from "../share/picture.ts";
import { copy } from "./clipboard.ts";
import { button, download } from "./dom.ts";
import type { Pane } from "./pane.ts";
import { palette } from "./theme.ts";
import { toast } from "./toast.ts";

export function mountSharing(session: Session, panes: readonly Pane[]): void {
  const share = button("#share", async () => {
    const { board, settings, numbers } = session;
    if (!board.value) return;
    try {
      await copy("Link", await writeLink(board.value, settings.value, numbers.value));
    } catch (error) {
      toast(explain(error).detail);
    }
  });
  const save = button("#save-png", async () => {
    for (const pane of panes) pane.painter.paint();
    const panels = panes.map(({ canvas, run }) => ({ canvas, run: run.value }));
    const picture = await takePicture(panels, session.timeline.moment.value, palette.value);
    download("labyrinth.png", picture);
  });
  session.board.subscribe((board) => {
    share.disabled = save.disabled = !board;
  });
}

/** Opens what the address holds, now and whenever it changes. With nothing there, the puzzle. */
export function followAddress(session: Session): void {
  const follow = (): Promise<void> => {
    const link = readLink(location.hash);
    if (!link) return session.open(puzzle);
    session.settings.value = link.settings;
    session.numbers.value = link.numbers;
    session.searches.clear();
    return session.open(link.source);
  };
  window.addEventListener("hashchange", follow);
  void follow();
}
