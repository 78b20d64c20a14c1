// Stores the maze under a name. It never replaces a version that the viewer has not seen, unasked.

import { Code, ConnectError } from "@connectrpc/connect";
import { mazes } from "../api/client.ts";
import { Refusal } from "../api/problem.ts";
import { toGrid } from "../maze/board.ts";
import { stored } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { Dialog } from "./dialog.ts";
import { button } from "./dom.ts";
import { toast } from "./toast.ts";

export function mountSaveDialog(session: Session): void {
  const dialog = new Dialog(session, "#save-dialog");
  const field = dialog.input("name");
  let name = "";

  const save = (replaces: boolean): Promise<void> =>
    dialog.attempt(async (signal) => {
      const board = session.board.value;
      if (!board) return;
      const base = board.stored?.name === name ? board.stored.version : 0n;
      const maze = { source: { case: "grid", value: toGrid(board) } } as const;
      const request = { name, maze, expectedVersion: replaces ? undefined : base };
      const { info } = await mazes.putMaze(request, { signal }).catch((error) => {
        if (![Code.Aborted, Code.NotFound].includes(ConnectError.from(error).code)) throw error;
        const detail = base
          ? `"${name}" has changed on the server since version ${base}, which you began from.`
          : `The server already has a maze named "${name}".`;
        throw new Refusal("Not saved", detail, "STALE_VERSION");
      });
      const version = info?.version ?? 0n;
      const saved = { ...board, name, isEdited: false, hasOwnEndpoints: false };
      session.history.amend({ ...saved, stored: { name, version, isLive: true } });
      dialog.root.close();
      toast(`Saved as version ${version}`);
    });
  dialog.offersFor = ({ reason }) =>
    reason === "STALE_VERSION"
      ? [
          { label: "Replace it with mine", act: () => save(true) },
          { label: "Open the server's", act: () => dialog.load(stored(name)) },
        ]
      : [];
  dialog.onSubmit(() => {
    name = field.value;
    return save(false);
  });
  const opener = button("#save", () => {
    const board = session.board.value;
    const words = board?.name
      .replace(/\.\w+$/, "")
      .toLowerCase()
      .match(/[a-z\d]+/g);
    field.value = board?.stored?.name ?? words?.join("-") ?? "";
    dialog.show();
    field.select();
  });
  session.board.subscribe((board) => {
    opener.disabled = !board;
  });
}
