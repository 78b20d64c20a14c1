// Times a 1024x1024 maze with a million visits: `npm run measure`. It prints figures, and is no test.

import { type Dashboard, openFloor } from "./support/dashboard.ts";
import { expect, test } from "./support/test.ts";

const LOADS = 5;
const FRAMES = 300;

test("a million visits", async ({ dashboard, page, browser }) => {
  console.log(`Chromium ${browser.version()}, ${JSON.stringify(page.viewportSize())}`);
  const loads: number[] = [];
  for (let load = 0; load < LOADS; load++) loads.push(await timeLoad(dashboard));
  await expect(dashboard.moment).toHaveText("1,048,576 / 1,048,576");
  report("From the drop to the route on screen", loads);
  report("Scrubbing, whole maze", await timeScrub(dashboard));

  for (let step = 0; step < 9; step++) await dashboard.press("Zoom in");
  report("Scrubbing, zoomed in", await timeScrub(dashboard));

  await dashboard.press("Fit the maze");
  for (let pane = 1; pane < 4; pane++) await dashboard.press("Compare");
  await dashboard.settle();
  report("Scrubbing, four algorithms", await timeScrub(dashboard));
});

/** Covers ParseMaze, SolveTrace with its frontier, and the frame that shows the route. */
function timeLoad({ page }: Dashboard): Promise<number> {
  return page.evaluate(async (text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "floor.txt"));
    const began = performance.now();
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    do await new Promise(requestAnimationFrame);
    while (document.querySelector("#panes")?.ariaBusy === "true");
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
  }, openFloor(1024));
}

/** The time from frame to frame, while each frame jumps to a far part of the timeline. */
function timeScrub({ page }: Dashboard): Promise<number[]> {
  return page.getByLabel("Timeline").evaluate(async (scrubber: HTMLInputElement, frames) => {
    const times: number[] = [];
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 1; frame <= frames; frame++) {
      scrubber.valueAsNumber = ((frame * 0.618) % 1) * Number(scrubber.max);
      scrubber.dispatchEvent(new Event("input"));
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  }, FRAMES);
}

function report(what: string, milliseconds: number[]): void {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const at = (share: number): string => sorted[Math.ceil(share * sorted.length) - 1].toFixed(0);
  console.log(`${what}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, worst ${at(1)} ms`);
}
