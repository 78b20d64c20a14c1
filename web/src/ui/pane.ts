// One run's pane: its canvas, its figures and its answer.

import { computed, effect, signal } from "@preact/signals-core";
import { formatCount, formatNumber, shorten } from "../format.ts";
import type { Size } from "../maze/board.ts";
import { RouteRun } from "../runs/route-run.ts";
import { MAX_VISITS } from "../runs/trace.ts";
import type { Session } from "../session.ts";
import { ALGORITHMS, CHOICES } from "../settings.ts";
import { exportTrace } from "../share/posthoc.ts";
import { Painter } from "../view/painter.ts";
import { copy } from "./clipboard.ts";
import { button, choice, download, element, find, fromTemplate, setText } from "./dom.ts";
import { Gestures } from "./gestures.ts";
import { palette } from "./theme.ts";

const CAPTIONS = { route: "Route", reach: "", tour: "Order", fleet: "Routes" };
/** Laying out more would stall the page. Copying gives the whole route. */
const MAX_ROUTE_LETTERS = 2000;

export class Pane {
  readonly root = fromTemplate("#pane");
  readonly canvas = find("canvas", HTMLCanvasElement, this.root);
  readonly painter = new Painter(this.canvas);
  private readonly size = signal<Size>();
  readonly run = computed(() => this.session.searches.runs.value.at(this.index));
  readonly viewport = computed(() => {
    const [board, size] = [this.session.board.value, this.size.value];
    return board && size && this.session.camera.viewport(board, size);
  });
  private readonly cleanups: (() => void)[];

  constructor(
    private readonly session: Session,
    private readonly index: number,
  ) {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.size.value = { width: contentRect.width, height: contentRect.height };
    });
    observer.observe(this.canvas);
    new Gestures(session, this.canvas, () => this.viewport.value);
    this.cleanups = [
      () => observer.disconnect(),
      () => this.painter.stop(),
      this.bindControls(),
      effect(() => this.showFigures()),
      effect(() => this.showNotice()),
      effect(() => this.showScene()),
    ];
  }

  remove(): void {
    for (const cleanup of this.cleanups) cleanup();
    this.root.remove();
  }

  private bindControls(): () => void {
    const { session, index, root, run } = this;
    const algorithms = () => session.settings.value.algorithms;
    const select = choice(
      "select",
      ALGORITHMS,
      (name) => session.configure({ algorithms: algorithms().with(index, name) }),
      root,
    );
    const routeRun = computed(() => (run.value instanceof RouteRun ? run.value : undefined));
    const letters = computed(() => run.value?.summaryAt(Infinity).letters ?? "");
    const save = (): void =>
      routeRun.value &&
      download(`${routeRun.value.algorithm.value}.trace.json`, exportTrace(routeRun.value));
    const closer = button(".close", () => session.closePane(index), root);
    const saver = button(".export", save, root);
    const copier = button(".copy", () => copy(CAPTIONS[session.mode.value], letters.value), root);
    return effect(() => {
      const mode = session.mode.value;
      const chosen = algorithms()[index];
      const running = chosen === "auto" ? routeRun.value?.algorithm.value : "auto";
      select.value = chosen;
      // Between two searches it keeps its words, and so its width.
      if (running !== "auto" || chosen !== "auto") {
        const label = ALGORITHMS[running ?? "auto"].label;
        setText(select.options[0], running && running !== "auto" ? `${label} (auto)` : label);
      }
      select.hidden = saver.hidden = mode !== "route";
      setText(element("h2", root), mode === "route" ? "" : CHOICES.mode[mode].label);
      setText(element(".caption", root), CAPTIONS[mode]);
      closer.hidden = algorithms().length === 1 || mode !== "route";
      saver.disabled = !routeRun.value?.solution.value;
      copier.disabled = !letters.value;
    });
  }

  private showFigures(): void {
    const summary = this.run.value?.summaryAt(this.session.timeline.moment.value);
    const { verdict, figures = {}, letters, remark = "" } = summary ?? {};
    const list = element(".figures", this.root);
    const labels = Object.keys(figures);
    if (list.dataset.labels !== labels.join()) {
      list.dataset.labels = labels.join();
      list.replaceChildren(...labels.map(() => fromTemplate("#figure")));
    }
    for (const [at, [label, value]] of Object.entries(figures).entries()) {
      const figure = element("dd", list.children[at]);
      setText(element("dt", list.children[at]), label);
      setText(figure, value === undefined ? "–" : formatNumber(value));
      figure.className = label.toLowerCase();
    }
    const badge = element(".verdict", this.root);
    setText(badge, verdict?.text ?? "");
    badge.dataset.tone = verdict?.tone ?? "";
    const route = element(".route", this.root);
    setText(route, shorten(letters || remark, MAX_ROUTE_LETTERS));
    route.classList.toggle("letters", Boolean(letters));
  }

  private showNotice(): void {
    const rest = this.run.value instanceof RouteRun ? " The route is whole." : "";
    const text = `The page keeps only the first ${formatCount(MAX_VISITS, "visit")}.${rest}`;
    setText(element(".notice", this.root), this.run.value?.truncated.value ? text : "");
  }

  private showScene(): void {
    const { board, settings, timeline, selected, anchor } = this.session;
    const [run, viewport] = [this.run.value, this.viewport.value];
    if (!board.value || !viewport) return;
    // A search moves only from visit to visit.
    const time = run?.trace ? timeline.moment.value : timeline.time.value;
    this.painter.show({
      ...run?.findingsAt(time),
      board: board.value,
      settings: settings.value,
      trace: run?.trace,
      moment: Math.min(timeline.moment.value, run?.length.value ?? 0),
      selected: selected.value,
      anchor: anchor.value,
      viewport,
      palette: palette.value,
    });
  }
}
