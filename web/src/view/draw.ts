// Draws a scene, layer by layer.

import { offsetOf } from "../maze/board.ts";
import { clamp, type Point, type Viewport } from "./camera.ts";
import { drawCells } from "./cells.ts";
import { drawNumbers } from "./numbers.ts";
import type { Scene } from "./scene.ts";

type Context = CanvasRenderingContext2D;

/** The pixels to a cell from which each detail is drawn. */
const GRID_SCALE = 9;
const TREE_SCALE = 14;
const INNER_WALL_SCALE = 3;
const PROBE_SCALE = 4;

/** A draft samples fewer cells where they are smaller than a pixel or two. */
export function draw(context: Context, scene: Scene, draft: boolean): void {
  const { canvas } = scene.viewport;
  context.fillStyle = scene.palette.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.lineCap = "round";
  context.lineJoin = "round";
  drawCells(context, scene, draft);
  drawGrid(context, scene);
  drawTree(context, scene);
  drawInnerWalls(context, scene);
  drawRoute(context, scene);
  drawNumbers(context, scene);
  drawSelection(context, scene);
  drawEndpoints(context, scene);
}

function drawGrid(context: Context, { viewport, palette }: Scene): void {
  const { origin, scale } = viewport;
  if (scale < GRID_SCALE) return;
  const { top, left, bottom, right } = viewport.visible;
  const x = (col: number): number => Math.round(origin.x + col * scale);
  const y = (row: number): number => Math.round(origin.y + row * scale);
  // In the walls' colour, so that it shows on open cells only.
  context.fillStyle = `${palette.wall}1c`;
  for (let col = left + 1; col < right; col++) {
    context.fillRect(x(col), y(top), 1, y(bottom) - y(top));
  }
  for (let row = top + 1; row < bottom; row++) {
    context.fillRect(x(left), y(row), x(right) - x(left), 1);
  }
}

/** A line from each cell that the search has met to its parent. */
function drawTree(context: Context, { trace, moment, viewport, palette }: Scene): void {
  if (!trace || viewport.scale < TREE_SCALE) return;
  context.beginPath();
  viewport.forEachVisible((cell) => {
    const entry = trace.entryOf(cell, moment);
    if (entry) addSegment(context, viewport.centreOf(cell), viewport.centreOf(entry.parent));
  });
  stroke(context, `${palette.inkOnVisited}48`, Math.max(1, viewport.scale / 28));
}

function drawInnerWalls(context: Context, { board, viewport, palette }: Scene): void {
  const { scale } = viewport;
  if (board.eastWalls.length + board.southWalls.length === 0 || scale < INNER_WALL_SCALE) return;
  const thickness = Math.max(1, Math.round(scale / 9));
  const length = scale + thickness;
  const near = (centre: number): number => centre - length / 2;
  const far = (centre: number): number => near(centre) + scale;
  context.fillStyle = palette.wall;
  viewport.forEachVisible((cell) => {
    const { x, y } = viewport.centreOf(cell);
    if (board.eastWalls[cell]) context.fillRect(far(x), near(y), thickness, length);
    if (board.southWalls[cell]) context.fillRect(near(x), far(y), length, thickness);
  });
  context.beginPath();
  context.rect(viewport.origin.x, viewport.origin.y, board.width * scale, board.height * scale);
  stroke(context, palette.wall, thickness);
}

/** The route once it is found; before that, the way to the latest visit. */
function drawRoute(context: Context, scene: Scene): void {
  const { board, trace, moment, solution, viewport, palette } = scene;
  const width = clamp(1.6 + viewport.scale * 0.19, 2, 16);
  if (solution) {
    const turns = solution.turningPoints.map((cell) => offsetOf(board, cell));
    traceOut(context, viewport, turns);
    if (viewport.scale >= PROBE_SCALE) stroke(context, palette.casing, width * 1.4 + 0.5);
    stroke(context, palette.route, width);
  } else if (trace && moment > 0 && viewport.scale >= PROBE_SCALE) {
    const latest = trace.entryOf(trace.cellOfVisit(moment), moment);
    if (!latest) return;
    traceOut(context, viewport, trace.wayBack(latest));
    stroke(context, palette.route, Math.max(1.5, width / 2.5));
    const { x, y } = viewport.centreOf(latest.cell);
    context.beginPath();
    context.arc(x, y, width * 0.9, 0, 2 * Math.PI);
    context.fillStyle = palette.route;
    context.fill();
  }
}

function drawSelection(context: Context, scene: Scene): void {
  const { selected, trace, moment, viewport, palette } = scene;
  if (selected === undefined) return;
  const width = clamp(viewport.scale / 14, 1.5, 4);
  const entry = trace?.entryOf(selected, moment);
  if (trace && entry) {
    traceOut(context, viewport, trace.wayBack(entry));
    stroke(context, palette.casing, width * 2);
    context.setLineDash([width, width * 2.5]);
    stroke(context, palette.ink, width);
    context.setLineDash([]);
  }
  const { x, y } = viewport.centreOf(selected);
  const side = Math.max(viewport.scale, 10);
  context.beginPath();
  context.roundRect(x - side / 2, y - side / 2, side, side, side / 8);
  stroke(context, palette.casing, width + 3);
  stroke(context, palette.ink, width);
}

/** The radius of an endpoint's marker, which stays large enough to see and to grab. */
export function markerRadius({ scale }: Viewport): number {
  return Math.max(scale * 0.36, 8);
}

function drawEndpoints(context: Context, { board, viewport, palette }: Scene): void {
  const radius = markerRadius(viewport);
  context.font = `700 ${radius * 1.15}px Inter, system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "alphabetic";
  const mark = (cell: number, letter: string, colour: string, rounding: number): void => {
    const { x, y } = viewport.centreOf(cell);
    context.beginPath();
    context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius * rounding);
    stroke(context, palette.casing, Math.max(3, radius / 4));
    context.fillStyle = colour;
    context.fill();
    context.fillStyle = palette.casing;
    context.fillText(letter, x, y + radius * 0.41);
  };
  for (const goal of board.goals) mark(goal, "G", palette.route, 0.3);
  if (board.start !== undefined) mark(board.start, "S", palette.ink, 1);
}

/** Begins a path through cells, leaving out what is off the canvas or too fine to see. */
function traceOut(context: Context, viewport: Viewport, cells: readonly number[]): void {
  const { width, height } = viewport.canvas;
  context.beginPath();
  if (cells.length === 0) return;
  let from = viewport.centreOf(cells[0]);
  let penDown = false;
  for (let i = 1; i < cells.length; i++) {
    const to = viewport.centreOf(cells[i]);
    if (Math.abs(to.x - from.x) + Math.abs(to.y - from.y) < 2 && i < cells.length - 1) continue;
    const inView =
      Math.max(from.x, to.x) >= 0 &&
      Math.min(from.x, to.x) <= width &&
      Math.max(from.y, to.y) >= 0 &&
      Math.min(from.y, to.y) <= height;
    if (inView && penDown) context.lineTo(to.x, to.y);
    else if (inView) addSegment(context, from, to);
    penDown = inView;
    from = to;
  }
}

function addSegment(context: Context, from: Point, to: Point): void {
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
}

function stroke(context: Context, colour: string, width: number): void {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}
