// Opens text or a file: from the dialog, by pasting, or by dropping it on the page.

import { fromFile, fromText, type Legend, type Source } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { button, find } from "./dom.ts";
import { MazeDialog } from "./maze-dialog.ts";

export function mountOpenDialog(session: Session): void {
  const dialog = new MazeDialog(session, "#open-dialog");
  const text = find("textarea", HTMLTextAreaElement, dialog.form);
  const picker = dialog.input("file");
  /** What was dropped or pasted. The form gets it only if it fails, as laying out text is slow. */
  const receive = async (data: DataTransfer): Promise<void> => {
    const [file] = data.files;
    const pasted = data.getData("text/plain");
    if (!file && !pasted.trim()) return;
    if (!dialog.root.open) dialog.form.reset();
    const legend = legendOf(dialog);
    await dialog.load(file ? fromFile(file, legend) : fromText(pasted, legend));
    if (!dialog.root.open) return;
    const held = new DataTransfer();
    if (file) held.items.add(file);
    picker.files = held.files;
    text.value = file ? "" : pasted;
  };

  button("#open", () => dialog.show());
  dialog.onSubmit((): Source => {
    const file = picker.files?.[0];
    return file ? fromFile(file, legendOf(dialog)) : fromText(text.value, legendOf(dialog));
  });
  text.addEventListener("input", () => {
    picker.value = "";
  });
  picker.addEventListener("change", () => {
    text.value = "";
  });

  document.addEventListener("paste", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, dialog");
    if (!typing && event.clipboardData) void receive(event.clipboardData);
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
    void receive(event.dataTransfer);
  });
}

function legendOf(dialog: MazeDialog): Legend | undefined {
  const symbols = (name: string): string[] => dialog.input(name).value.match(/\S+/g) ?? [];
  const [walls, open] = [symbols("walls"), symbols("open")];
  const [start, goal] = ["start", "goal"].map((name) => dialog.input(name).value.trim());
  const costs = dialog.input("costs").checked;
  const isUsual = walls.length + open.length === 0 && !start && !goal && !costs;
  return isUsual ? undefined : { walls, open, start, goal, costs };
}
