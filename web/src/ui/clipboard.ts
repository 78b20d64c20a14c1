import { element, find } from "./dom.ts";
import { toast } from "./toast.ts";

/** Copies text, or offers it for copying by hand where the browser forbids that. */
export async function copy(what: string, text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied`);
  } catch {
    const dialog = find("#copy-dialog", HTMLDialogElement);
    const box = find("textarea", HTMLTextAreaElement, dialog);
    element("h2", dialog).textContent = what;
    box.value = text;
    dialog.showModal();
    box.select();
  }
}
