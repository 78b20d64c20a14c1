// The buttons that give a link and a picture.

import { explain } from "../api/problem.ts";
import type { Session } from "../session.ts";
import { writeLink } from "../share/link.ts";
import { takePicture } from "../share/picture.ts";
import { copy } from "./clipboard.ts";
import { button, download } from "./dom.ts";
import type { Pane } from "./pane.ts";
import { palette } from "./theme.ts";
import { toast } from "./toast.ts";

export function mountSharing(session: Session, panes: readonly Pane[]): void {
  const share = button("#share", async () => {
    const { board, settings } = session;
    if (!board.value) return;
    try {
      await copy("Link", await writeLink(board.value, settings.value));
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
