// Draws a scene, layer by layer.

import { isLinked, splitAtLinks, type Way } from "../maze/routes.ts";
import { clamp, type Viewport } from "./camera.ts";
import { drawCells } from "./cells.ts";
import { drawExits, drawInnerWalls, drawLinks } from "./features.ts";
import {
  addBow,
  addDisc,
  addLine,
  addSegment,
  type Context,
  dotsOfBow,
  fill,
  stroke,
} from "./lines.ts";
import { drawMarkers } from "./markers.ts";
import { drawNumbers } from "./numbers.ts";
import type { Scene } from "./scene.ts";

/** The pixels to a cell from which each detail is drawn. */
const GRID_SCALE = 9;
const TREE_SCALE = 14;
const PROBE_SCALE = 4;

/** A draft samples fewer cells where they are smaller than a pixel or two. */
export function draw(context: Context, scene: Scene, draft: boolean): void {
  const { canvas } = scene.viewport;
  context.fillStyle = scene.palette.paper;
  context.fillRect(0, 0, canvas.width + 1, canvas.height + 1);
  context.lineCap = "round";
  context.lineJoin = "round";
  const ground = scene.way && !scene.settings.showVisits ? { ...scene, moment: -1 } : scene;
  drawPicture(context, scene);
  drawCells(context, ground, draft);
  drawGrid(context, scene);
  drawTree(context, ground);
  drawInnerWalls(context, scene);
  drawLinks(context, scene);
  drawBody(context, scene);
  drawRoute(context, scene);
  drawExits(context, scene);
  drawNumbers(context, ground);
  drawSelection(context, scene);
  drawMarkers(context, scene);
}

function drawPicture(context: Context, { board, settings, viewport }: Scene): void {
  if (!board.picture || !settings.showPicture) return;
  const { origin, scale } = viewport;
  const place = [origin.x, origin.y, board.width * scale, board.height * scale] as const;
  // What is transparent was read as white.
  context.fillStyle = "#ffffff";
  context.fillRect(...place);
  context.imageSmoothingEnabled = scale < PROBE_SCALE;
  context.drawImage(board.picture.bitmap, ...place);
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
function drawTree(context: Context, { board, trace, moment, viewport, palette }: Scene): void {
  if (!trace || viewport.scale < TREE_SCALE) return;
  context.beginPath();
  viewport.forEachVisible((cell) => {
    const parent = trace.entryOf(cell, moment)?.parent;
    if (parent === undefined || isLinked(board, parent, cell)) return;
    addSegment(context, viewport.centreOf(cell), viewport.centreOf(parent));
  });
  stroke(context, `${palette.inkOnVisited}48`, Math.max(1, viewport.scale / 28));
}

/** The ground that a large agent sweeps. A square's position is its top-left cell. */
function drawBody(context: Context, { board, settings, way, viewport, palette }: Scene): void {
  const { scale } = viewport;
  const radius = settings.radius / (board.frame?.resolution ?? 1);
  if (!way || (settings.size <= 1 && radius === 0)) return;
  const offset = (Math.max(settings.size - 1, 0) * scale) / 2;
  context.save();
  context.translate(offset, offset);
  if (offset > 0) Object.assign(context, { lineCap: "square", lineJoin: "miter", miterLimit: 1.5 });
  traceOut(context, viewport, way);
  stroke(context, `${palette.route}2e`, scale * (2 * radius || settings.size));
  context.restore();
}

/** The route once it is found; before that, the way to the latest visit. */
function drawRoute(context: Context, scene: Scene): void {
  const { board, trace, moment, way, viewport, palette } = scene;
  const width = clamp(1.6 + viewport.scale * 0.19, board.picture ? 3 : 2, 16);
  if (way) {
    traceOut(context, viewport, way);
    if (viewport.scale >= PROBE_SCALE) stroke(context, palette.casing, width * 1.4 + 0.5);
    stroke(context, palette.route, width);
    context.beginPath();
    for (let next = 1; next < way.length; next++) {
      const ends = [way[next - 1][way[next - 1].length - 1], way[next][0]];
      addBow(context, viewport.centreOf(ends[0]), viewport.centreOf(ends[1]));
    }
    stroke(context, palette.route, width * 0.8, dotsOfBow(viewport));
  } else if (scene.isProbing && trace && moment > 0 && viewport.scale >= PROBE_SCALE) {
    const latest = trace.entryOf(trace.cellOfVisit(moment), moment);
    if (!latest) return;
    traceOut(context, viewport, splitAtLinks(board, trace.wayBack(latest)));
    stroke(context, palette.route, Math.max(1.5, width / 2.5));
    context.beginPath();
    addDisc(context, viewport.centreOf(latest.cell), width * 0.9);
    fill(context, palette.route);
  }
}

function drawSelection(context: Context, scene: Scene): void {
  const { board, selected, anchor, trace, moment, viewport, palette } = scene;
  const width = clamp(viewport.scale / 14, 1.5, 4);
  const entry = selected === undefined ? undefined : trace?.entryOf(selected, moment);
  if (trace && entry) {
    traceOut(context, viewport, splitAtLinks(board, trace.wayBack(entry)));
    stroke(context, palette.casing, width * 2);
    stroke(context, palette.ink, width, [width, width * 2.5]);
  }
  const frame = (cell: number, colour: string): void => {
    const { x, y } = viewport.centreOf(cell);
    const side = Math.max(viewport.scale, 10);
    context.beginPath();
    context.roundRect(x - side / 2, y - side / 2, side, side, side / 8);
    stroke(context, palette.casing, width + 3);
    stroke(context, colour, width);
  };
  if (selected !== undefined) frame(selected, palette.ink);
  if (anchor !== undefined) frame(anchor, palette.link);
}

function traceOut(context: Context, viewport: Viewport, way: Way): void {
  context.beginPath();
  for (const stretch of way) addLine(context, viewport, stretch);
}
