// Opens text or files: from the dialog, by pasting, or by dropping them on the page.

import type { Problem } from "../api/problem.ts";
import { fromFiles, fromText, withEndpoints } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { Dialog } from "./dialog.ts";
import { button, find } from "./dom.ts";
import { LegendFields } from "./legend.ts";
import type { Offer } from "./problem-box.ts";

const PASTED = "Pasted maze";
/** Laying out more text would stall the page. */
const MAX_EDITABLE_BYTES = 1 << 20;

export function mountOpenDialog(session: Session): void {
  const dialog = new Dialog(session, "#open-dialog");
  const legend = new LegendFields(dialog);
  const text = find("textarea", HTMLTextAreaElement, dialog.form);
  const picker = dialog.input("file");
  let name = PASTED;
  /** The files of a map that lacks others, which the next ones join. */
  let incomplete: File[] = [];
  /** Whether the legend has been used, and so belongs to the maze in hand. */
  let isTried = false;

  const files = (): File[] => [...(picker.files ?? [])];
  const hold = (held: File[]): void => {
    const transfer = new DataTransfer();
    for (const file of held) transfer.items.add(file);
    picker.files = transfer.files;
  };
  const open = (pasted = text.value): Promise<void> => {
    [isTried, incomplete] = [true, []];
    const read = legend.read();
    const source = files().length > 0 ? fromFiles(files(), read) : fromText(name, pasted, read);
    return dialog.load(
      withEndpoints(source, legend.cells("start-at")[0], legend.cells("goals-at")),
    );
  };
  const take = (taken: File[]): void => {
    if (incomplete.length === 0 && (isTried || !dialog.root.open)) legend.reset();
    const others = incomplete.filter((old) => taken.every((file) => file.name !== old.name));
    hold([...others, ...taken]);
    [text.value, name, isTried] = ["", PASTED, false];
  };
  /** The form gets pasted text only if it fails, as laying out text is slow. */
  const receive = async (data: DataTransfer): Promise<void> => {
    const pasted = data.files.length > 0 ? "" : data.getData("text/plain");
    if (data.files.length === 0 && !pasted.trim()) return;
    if (!dialog.root.open) incomplete = [];
    take([...data.files]);
    await open(pasted);
    if (dialog.root.open && pasted) text.value = pasted;
  };
  /** Puts a file's text where it can be mended. */
  const makeEditable = async (): Promise<void> => {
    const [file] = files();
    if (!file) return;
    [text.value, name] = [await file.text(), file.name];
    hold([]);
  };

  dialog.controls = {
    roots: [dialog.form],
    apply(values) {
      for (const { control, value } of values) legend.set(control, value);
      void open();
    },
  };
  dialog.offersFor = ({ place, remedies }: Problem): Offer[] => {
    const lacksFiles = remedies?.some(({ set }) => set.some((it) => it.field === "attachments"));
    incomplete = lacksFiles ? files() : [];
    if (!place || files().length > 1 || files()[0]?.size > MAX_EDITABLE_BYTES) return [];
    const act = (): Promise<void> => makeEditable().then(() => select(text, place));
    return [{ label: `Go to line ${place.line}`, act }];
  };

  button("#open", () => {
    incomplete = [];
    legend.reset();
    isTried = false;
    dialog.show();
  });
  dialog.onSubmit(open);
  text.addEventListener("input", () => {
    hold([]);
    if (!text.value) name = PASTED;
  });
  picker.addEventListener("change", () => {
    const completes = incomplete.length > 0;
    take(files());
    if (completes) void open();
  });
  listenForMazes(receive);
}

function select(
  text: HTMLTextAreaElement,
  { line, column }: { line: number; column: number },
): void {
  const before = text.value.split("\n", line - 1).reduce((sum, row) => sum + row.length + 1, 0);
  text.setSelectionRange(before + column - 1, before + column);
  text.focus();
}

function listenForMazes(receive: (data: DataTransfer) => unknown): void {
  document.addEventListener("paste", (event) => {
    const fields = "dialog, input:not([type=range], [type=checkbox])";
    const isTyping = event.target instanceof Element && event.target.closest(fields);
    if (!isTyping && event.clipboardData) receive(event.clipboardData);
  });
  const highlight = (on: boolean): boolean => document.body.classList.toggle("dropping", on);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    highlight(false);
    receive(event.dataTransfer);
  });
}
