// Times a 1024x1024 maze with a million visits: `npm run measure`. It prints figures, and is no test.

import { loadavg } from "node:os";
import { type Dashboard, openFloor } from "./support/dashboard.ts";
import { expect, test } from "./support/test.ts";

const LOADS = 5;
const FRAMES = 300;

test("a million visits", async ({ dashboard, page, context, browser }) => {
  const chromium = await context.newCDPSession(page);
  await chromium.send("Performance.enable", { timeDomain: "threadTicks" });
  // Unlike the clock, the page's own CPU time hardly depends on what else the machine runs.
  const cpuSeconds = async (): Promise<number> => {
    const { metrics } = await chromium.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ThreadTime")?.value ?? Number.NaN;
  };
  const report = async (what: string, time: () => Promise<number[]>): Promise<void> => {
    const before = await cpuSeconds();
    const times = (await time()).sort((a, b) => a - b);
    const cpu = (1000 * ((await cpuSeconds()) - before)) / times.length;
    const at = (share: number): string => times[Math.ceil(share * times.length) - 1].toFixed(0);
    console.log(
      `${what}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, ` +
        `mean page CPU ${cpu.toFixed(1)} ms, load average ${loadavg()[0].toFixed(1)}`,
    );
  };

  console.log(`Chromium ${browser.version()}, ${JSON.stringify(page.viewportSize())}`);
  await report("From the drop to the route on screen", async () => {
    const times: number[] = [];
    while (times.length < LOADS) times.push(await timeLoad(dashboard));
    return times;
  });
  await expect(dashboard.moment).toHaveText("1,048,576 / 1,048,576");
  await report("Scrubbing, whole maze", () => timeScrub(dashboard));

  for (let step = 0; step < 9; step++) await dashboard.press("Zoom in");
  await report("Scrubbing, zoomed in", () => timeScrub(dashboard));

  await dashboard.press("Fit the maze");
  for (let pane = 1; pane < 4; pane++) await dashboard.press("Compare");
  await dashboard.settle();
  await report("Scrubbing, four algorithms", () => timeScrub(dashboard));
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
