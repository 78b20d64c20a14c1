import { effect, signal } from "@preact/signals-core";
import { explain, type Problem } from "../api/problem.ts";
import { isSilent } from "../api/pulse.ts";
import type { Source } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { element, find, setText } from "./dom.ts";
import { type Controls, type Offer, ProblemBox } from "./problem-box.ts";

/** A dialog that calls the server. It shows that it waits and why it failed, and closing it cancels. */
export class Dialog {
  readonly root: HTMLDialogElement;
  readonly form: HTMLFormElement;
  /** The ways out of a problem that this dialog knows, besides the server's remedies. */
  offersFor: (problem: Problem) => Offer[] = () => [];
  controls: Controls | undefined;
  private readonly box: ProblemBox;
  private readonly attempting = signal<AbortController>();

  constructor(
    private readonly session: Session,
    selector: string,
  ) {
    this.root = find(selector, HTMLDialogElement);
    this.form = find("form", HTMLFormElement, this.root);
    this.box = new ProblemBox(element(".error", this.root));
    // It is told late, by when it may have been opened again.
    this.root.addEventListener("close", () => this.root.open || this.cancel());
    effect(() => {
      const words = isSilent.value ? "The server is not answering" : "Waiting for the server";
      setText(element(".waiting", this.root), this.attempting.value ? words : "");
    });
  }

  input(name: string): HTMLInputElement {
    return find(`[name="${name}"]`, HTMLInputElement, this.form);
  }

  show(): void {
    this.cancel();
    this.box.hide();
    if (!this.root.open) this.root.showModal();
  }

  onSubmit(submit: () => unknown): void {
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
  }

  /** Runs a task in place of the one before. If it fails, the dialog opens and says why. */
  async attempt(task: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const attempt = new AbortController();
    this.cancel();
    this.attempting.value = attempt;
    this.box.hide();
    try {
      await task(attempt.signal);
    } catch (error) {
      if (attempt.signal.aborted) return;
      const problem = explain(error);
      // A dialog waits for the viewer, so here nothing goes on by itself.
      const shown =
        problem.reason === "LOST" ? { ...problem, detail: "Is the server running?" } : problem;
      if (!this.root.open) this.root.showModal();
      this.box.show(shown, () => this.attempt(task), this.offersFor(problem), this.controls);
      element("footer", this.root).scrollIntoView({ block: "nearest" });
    } finally {
      if (this.attempting.value === attempt) this.attempting.value = undefined;
    }
  }

  /** Opens a maze, and closes the dialog if that works. */
  load(source: Source): Promise<void> {
    return this.attempt(async (signal) => {
      signal.addEventListener("abort", () => this.session.cancelLoad());
      if (await this.session.load(source)) this.root.close();
    });
  }

  private cancel(): void {
    this.attempting.value?.abort();
    this.attempting.value = undefined;
  }
}
