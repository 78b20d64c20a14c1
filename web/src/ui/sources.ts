// The sidebar's ways to get a maze in, and the masthead's account of the one on show.

import { effect } from "@preact/signals-core";
import { cleared } from "../maze/edits.ts";
import { EXAMPLES } from "../maze/examples.ts";
import { stored } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { button, element, newButton, setText } from "./dom.ts";
import { mountGenerateDialog } from "./generate-dialog.ts";
import { mountOpenDialog } from "./open-dialog.ts";
import { mountSaveDialog } from "./save-dialog.ts";
import { mountStoredDialog } from "./stored-dialog.ts";

export function mountSources(session: Session): void {
  mountOpenDialog(session);
  mountGenerateDialog(session);
  mountStoredDialog(session);
  mountSaveDialog(session);
  mountVersion(session);
  for (const { label, hint, source, settings } of Object.values(EXAMPLES)) {
    const control = newButton(label, () => session.open(source, settings));
    element("#examples").append(Object.assign(control, { title: hint }));
  }
  button("#clear", () => {
    const board = session.board.value;
    if (board) session.edit((history) => history.push(cleared(board)));
  });
  effect(() => {
    const board = session.board.value;
    setText(element("#maze-name"), board?.name ?? "");
    setText(element("#maze-size"), board ? `${board.height} × ${board.width}` : "");
    element("#maze-edited").hidden = !board?.isEdited;
    setText(element("#opening"), session.isOpening.value ? "Opening" : "");
  });
  session.isBusy.subscribe((isBusy) => {
    element("#panes").ariaBusy = String(isBusy);
  });
}

/** A stored maze's version, on a button that stops following it or takes it up again. */
function mountVersion(session: Session): void {
  const control = button("#version", () => {
    const board = session.board.value;
    if (!board?.stored) return;
    if (!board.stored.isLive) return session.open(stored(board.stored.name), {});
    return session.history.amend({ ...board, stored: { ...board.stored, isLive: false } });
  });
  effect(() => {
    const from = session.board.value?.stored;
    const isLive = Boolean(from?.isLive && !session.follower.problem.value);
    control.hidden = !from;
    control.classList.toggle("live", isLive);
    control.title = from?.isLive ? "Stop following" : "Follow the stored maze again";
    setText(control, `${isLive ? "Live ·" : "Copy of"} version ${from?.version}`);
  });
}
