// One algorithm's pane: its canvas, its figures and its route.

import { computed, effect, signal } from "@preact/signals-core";
import { formatCount, formatNumber, shorten } from "../format.ts";
import { Outcome, type Solution } from "../gen/labyrinth/v1/query_pb.ts";
import type { Size } from "../maze/board.ts";
import { missingEndpoint, type Session } from "../session.ts";
import { exportTrace } from "../share/posthoc.ts";
import type { Run } from "../trace/run.ts";
import { ALGORITHMS } from "../trace/settings.ts";
import { MAX_VISITS } from "../trace/trace.ts";
import { verdictOf } from "../trace/verdict.ts";
import { Painter } from "../view/painter.ts";
import { copy } from "./clipboard.ts";
import { button, choice, download, element, find, fromTemplate, setText } from "./dom.ts";
import { Gestures } from "./gestures.ts";
import { palette } from "./theme.ts";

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
    const close = (): void => session.configure({ algorithms: algorithms().toSpliced(index, 1) });
    const save = (): void =>
      run.value && download(`${run.value.algorithm}.trace.json`, exportTrace(run.value));
    const copyRoute = (): Promise<void> => copy("Route", run.value?.solution.value?.route ?? "");
    const closer = button(".close", close, root);
    const saver = button(".export", save, root);
    const copier = button(".copy", copyRoute, root);
    return effect(() => {
      select.value = algorithms()[index];
      closer.hidden = algorithms().length === 1;
      saver.disabled = !run.value?.solution.value;
      copier.disabled = !run.value?.solution.value?.route;
    });
  }

  private showFigures(): void {
    const run = this.run.value;
    const moment = this.session.timeline.moment.value;
    const solution = run?.solutionAt(moment);
    const routed = solution?.outcome === Outcome.NO_ROUTE ? undefined : solution;
    const visits = solution?.visited ?? Math.min(moment, run?.visits.value ?? 0);
    setText(element(".visits", this.root), formatNumber(visits));
    setText(element(".steps", this.root), routed ? formatNumber(routed.steps) : "–");
    setText(element(".cost", this.root), routed ? formatNumber(routed.cost) : "–");
    const verdict = run && verdictOf(run, moment);
    const badge = element(".verdict", this.root);
    setText(badge, verdict?.text ?? "");
    badge.dataset.tone = verdict?.tone ?? "";
    const route = element(".route", this.root);
    setText(route, solution ? routeText(solution) : "");
    route.classList.toggle("letters", Boolean(solution?.route));
  }

  private showNotice(): void {
    const board = this.session.board.value;
    const missing = board && missingEndpoint(board);
    const text = missing
      ? `This maze has no ${missing}. Place one with the ${missing} tool.`
      : noticeOf(this.run.value);
    setText(element(".notice", this.root), text);
  }

  private showScene(): void {
    const { board, timeline, selected, numbers } = this.session;
    const [run, viewport] = [this.run.value, this.viewport.value];
    if (!board.value || !viewport) return;
    this.painter.show({
      board: board.value,
      trace: run?.trace,
      moment: Math.min(timeline.moment.value, run?.visits.value ?? 0),
      solution: run?.solutionAt(timeline.moment.value),
      selected: selected.value,
      numbers: numbers.value,
      viewport,
      palette: palette.value,
    });
  }
}

function routeText({ outcome, route }: Solution): string {
  if (outcome === Outcome.NO_ROUTE) return "No route: no goal can be reached from the start.";
  if (route) return shorten(route, MAX_ROUTE_LETTERS);
  return outcome === Outcome.FOUND ? "The start is a goal." : "The start is the nearest cell.";
}

function noticeOf(run: Run | undefined): string {
  const problem = run?.problem.value;
  // A problem with a remedy is shown once, for the whole page.
  if (problem) return problem.remedy ? "" : `${problem.title}: ${problem.detail}`;
  if (!run?.truncated.value) return "";
  return `The page keeps only the first ${formatCount(MAX_VISITS, "visit")}. The route is whole.`;
}
