import { explain } from "../api/problem.ts";
import type { Source } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { element, find } from "./dom.ts";

/** A dialog that opens a maze. It closes when that works, and says why when it does not. */
export class MazeDialog {
  readonly root: HTMLDialogElement;
  readonly form: HTMLFormElement;

  constructor(
    private readonly session: Session,
    selector: string,
  ) {
    this.root = find(selector, HTMLDialogElement);
    this.form = find("form", HTMLFormElement, this.root);
  }

  input(name: string): HTMLInputElement {
    return find(`[name="${name}"]`, HTMLInputElement, this.form);
  }

  show(error?: unknown): void {
    const problem = error === undefined ? undefined : explain(error);
    element(".error", this.root).textContent = problem ? `${problem.title}: ${problem.detail}` : "";
    if (!this.root.open) this.root.showModal();
  }

  onSubmit(source: () => Source): void {
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.load(source());
    });
  }

  async load(source: Source): Promise<void> {
    try {
      await this.session.load(source);
      this.root.close();
    } catch (error) {
      this.show(error);
    }
  }
}
