// A PNG of the panes as they are on screen, each under a caption.

import { formatNumber } from "../format.ts";
import type { Run } from "../runs/run.ts";
import type { Palette } from "../view/palette.ts";

const CAPTION_HEIGHT = 40;

export interface Panel {
  readonly canvas: HTMLCanvasElement;
  readonly run: Run | undefined;
}

export function takePicture(panels: Panel[], moment: number, palette: Palette): Promise<Blob> {
  const captionHeight = Math.round(CAPTION_HEIGHT * devicePixelRatio);
  const width = Math.max(...panels.map(({ canvas }) => canvas.width));
  const height = Math.max(...panels.map(({ canvas }) => canvas.height)) + captionHeight;
  const across = panels.length === 4 ? 2 : panels.length;
  const picture = new OffscreenCanvas(width * across, (height * panels.length) / across);
  const context = picture.getContext("2d");
  if (!context) throw new Error("the browser cannot draw the picture");
  context.fillStyle = palette.paper;
  context.fillRect(0, 0, picture.width, picture.height);
  context.fillStyle = palette.ink;
  context.font = `600 ${captionHeight * 0.38}px Inter, system-ui, sans-serif`;
  context.textAlign = "center";
  panels.forEach(({ canvas, run }, index) => {
    const [x, y] = [(index % across) * width, Math.floor(index / across) * height];
    context.drawImage(canvas, x, y + captionHeight);
    const caption = run ? captionOf(run, moment) : "";
    context.fillText(caption, x + width / 2, y + captionHeight * 0.75, width * 0.95);
  });
  return picture.convertToBlob();
}

function captionOf(run: Run, moment: number): string {
  const { figures, verdict } = run.summaryAt(moment);
  const known = Object.entries(figures).flatMap(([label, value]) =>
    value === undefined ? [] : `${label} ${formatNumber(value)}`,
  );
  return [run.title, ...known, verdict.text].join(" · ");
}
