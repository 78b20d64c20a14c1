// Says what keeps the page from an answer, and offers the ways out.

import { computed, effect } from "@preact/signals-core";
import type { Problem } from "../api/problem.ts";
import { type Board, cellAt } from "../maze/board.ts";
import { withoutLinks } from "../maze/edits.ts";
import { type Lack, missingMarker } from "../maze/markers.ts";
import { swapped } from "../maze/sources.ts";
import { suggested } from "../maze/suggest.ts";
import type { Session } from "../session.ts";
import { ALGORITHMS, isKeyOf, parseSetting } from "../settings.ts";
import { element } from "./dom.ts";
import { type Controls, type Offer, ProblemBox } from "./problem-box.ts";

const LACKS: Record<Lack, Problem> = {
  start: { title: "This maze has no start", detail: "Click a cell to place it." },
  goal: { title: "This maze has no goal", detail: "Click a cell to place one." },
  stop: { title: "A tour needs stops", detail: "Click the cells to visit." },
  agent: { title: "A fleet needs agents", detail: "Drag from each one's start to its goal." },
};

export function mountBanner(session: Session): void {
  const banner = element("#banner");
  const box = new ProblemBox(banner);
  const lack = computed(
    () => session.board.value && missingMarker(session.board.value, session.mode.value),
  );
  const retry = (): void => session.retry();
  // The tool that mends a lack is put in the viewer's hand, and taken back after an endpoint.
  let handed: Lack | undefined;
  lack.subscribe((tool) => {
    const isDone = (handed === "start" || handed === "goal") && session.tool.value === handed;
    if (tool || isDone) session.tool.value = tool ?? "inspect";
    handed = tool;
  });
  effect(() => {
    const problem = session.problem.value;
    banner.classList.toggle("gentle", !problem);
    if (problem) {
      const run = session.failedRun.value;
      const isOneOfSeveral = !problem.cure && session.searches.runs.value.length > 1;
      const named = isOneOfSeveral && run?.problem.value === problem;
      const title = named ? `${run.title} failed` : problem.title;
      const shown = { ...problem, title };
      box.show(shown, retry, offersFor(session, problem), controlsOf(session));
    } else if (lack.value && session.board.value) {
      box.show(LACKS[lack.value], retry, offersToPlace(session, session.board.value));
    } else {
      box.hide();
    }
  });
}

function offersToPlace(session: Session, board: Board): Offer[] {
  const mode = session.mode.value;
  const choose = { label: "Choose for me", act: () => session.open(suggested(board, mode), {}) };
  const swap = { label: "Read 0 as wall", act: () => session.open(swapped(board), {}) };
  return board.isFromBits && mode === "route" ? [choose, swap] : [choose];
}

function offersFor(session: Session, problem: Problem): Offer[] {
  const board = session.board.peek();
  if (!board || problem.cure) return [];
  const replace = (next: Board) => () => session.edit((history) => history.push(next));
  if (problem === session.follower.problem.value) {
    return [{ label: "Keep this copy", act: replace({ ...board, stored: undefined }) }];
  }
  if (session.mode.value === "fleet" && board.links.length > 0) {
    return [{ label: "Remove the links", act: replace(withoutLinks(board)) }];
  }
  const cell = problem.cell && cellAt(board, problem.cell.row, problem.cell.col);
  if (cell === undefined) return [];
  const show = (): void => {
    session.selected.value = cell;
  };
  return [{ label: "Show the cell", act: show }];
}

function controlsOf(session: Session): Controls {
  return {
    roots: [element("main"), element("aside")],
    apply(values) {
      let settings = session.settings.value;
      for (const { control, value } of values) {
        const name = control.dataset.field?.replace("profile.", "") ?? "";
        if (name === "algorithm") {
          const failed = session.searches.runs.value.findIndex((run) => run.problem.value);
          const algorithm = isKeyOf(ALGORITHMS, value) ? value : "auto";
          settings = { ...settings, algorithms: settings.algorithms.with(failed, algorithm) };
        }
        settings = { ...settings, ...parseSetting(settings, name, value) };
      }
      session.configure(settings);
    },
  };
}
