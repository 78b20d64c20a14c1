// The sidebar's ways to get a maze in, and the name of the one on show.

import { effect } from "@preact/signals-core";
import { cleared } from "../maze/edits.ts";
import { puzzle } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { button, element, setText } from "./dom.ts";
import { mountGenerateDialog } from "./generate-dialog.ts";
import { mountOpenDialog } from "./open-dialog.ts";
import { mountStoredDialog } from "./stored-dialog.ts";

export function mountSources(session: Session): void {
  mountOpenDialog(session);
  mountGenerateDialog(session);
  mountStoredDialog(session);
  button("#puzzle", () => session.open(puzzle));
  button("#clear", () => {
    const board = session.board.value;
    if (board) session.edit((history) => history.push(cleared(board)));
  });
  effect(() => {
    const board = session.board.value;
    setText(element("#maze-name"), board?.name ?? "");
    setText(element("#maze-size"), board ? `${board.height} × ${board.width}` : "");
  });
  effect(() => {
    element("#panes").ariaBusy = String(session.opening.value || !session.searches.settled.value);
  });
}
