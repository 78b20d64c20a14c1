import { Dashboard } from "./support/dashboard.ts";
import { BFS_ROUTE, expect, test } from "./support/test.ts";

test("text pasted on the page opens, and undo goes back", async ({ dashboard, page, context }) => {
  await context.grantPermissions(["clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("S.#\n#.#\n#.G"));
  await page.keyboard.press("Control+V");
  await expect(dashboard.route).toHaveText("ESSE");
  await dashboard.press("Undo");
  await expect(dashboard.title).toHaveText("The puzzle");
  await expect(dashboard.route).toHaveText(BFS_ROUTE);
});

test("a chosen file opens with a legend of one's own", async ({ dashboard }) => {
  const { dialog } = dashboard;
  const buffer = Buffer.from("aqw\nwqw\nwqz");
  await dashboard.press("Paste or open…");
  await dialog.getByLabel("Or a file").setInputFiles({ name: "odd.txt", mimeType: "", buffer });
  await dialog.getByLabel("Wall symbols").fill("w");
  await dialog.getByLabel("Open symbols").fill("q");
  await dialog.getByLabel("Start symbol").fill("a");
  await dialog.getByLabel("Goal symbol").fill("z");
  await dashboard.press("Open");
  await expect(dashboard.title).toHaveText("odd.txt");
  await expect(dashboard.route).toHaveText("ESSE");
});

test("a dropped picture opens", async ({ dashboard, page }) => {
  const png = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 5, height: 5 });
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.fillRect(0, 0, 5, 5);
    context.fillStyle = "white";
    context.fillRect(1, 1, 3, 1);
    context.fillRect(3, 1, 1, 3);
    return canvas.toDataURL().split(",")[1];
  });
  await dashboard.drop("bend.png", Buffer.from(png, "base64"));
  await expect(dashboard.title).toHaveText("bend.png");
  await expect(dashboard.route).toHaveText("EESS");
});

test("a dropped file that needs a legend is held for another try", async ({ dashboard }) => {
  await dashboard.drop("costs.csv", "17,95,95\n12,13,95\n95,14,15");
  await expect(dashboard.dialog.getByRole("alert")).toContainText("The server refused this");
  await dashboard.dialog.getByLabel("Numbers are entry costs").check();
  await dashboard.press("Open");
  await expect(dashboard.title).toHaveText("costs.csv");
  await dashboard.choose("Dijkstra");
  await expect(dashboard.route).toHaveText("SESE");
  await expect(dashboard.cost).toHaveText("54");
});

test("a maze without endpoints asks for them", async ({ dashboard }) => {
  await dashboard.openText("#.#\n...\n#.#");
  await expect(dashboard.notice).toContainText("no start");
  await dashboard.press("Start");
  await dashboard.click([0, 1]);
  await expect(dashboard.notice).toContainText("no goal");
  await dashboard.press("Goal");
  await dashboard.click([1, 2]);
  await expect(dashboard.route).toHaveText("SE");
  await expect(dashboard.notice).toBeEmpty();
});

test("every style generates, and a seed gives its maze again", async ({ dashboard, page }) => {
  const routes = new Set<string>();
  for (const style of ["Corridors", "Uniform", "Loops", "Rooms", "Scattered"]) {
    await dashboard.generate(style, { Rows: 21, Columns: 35, Seed: 7 });
    await expect(dashboard.title).toHaveText(`${style}, seed 7`);
    await expect(page.locator("#maze-size")).toHaveText("21 × 35");
    await expect(dashboard.verdict).toHaveText("Cheapest");
    routes.add(await dashboard.route.innerText());
  }
  expect(routes.size).toBeGreaterThan(3);
  await dashboard.generate("Puzzle", {});
  await expect(page.locator("#maze-size")).toHaveText("12 × 12");
  await dashboard.generate("Corridors", {});
  await expect(dashboard.route).toHaveText([...routes][0]);
  await dashboard.press("Puzzle");
  await expect(dashboard.route).toHaveText(BFS_ROUTE);
});

test("stored mazes are listed by the page, and open", async ({ page, serve }) => {
  const server = await serve();
  const dashboard = await Dashboard.visit(page, server.url);
  await dashboard.press("Stored…");
  await expect(dashboard.dialog.getByText("stores none yet")).toBeVisible();
  await dashboard.press("Cancel");

  for (let steps = 1; steps <= 51; steps++) {
    const source = { case: "text", value: `S${".".repeat(steps - 1)}G` } as const;
    await server.mazes.putMaze({ name: `hall-${100 + steps}`, maze: { source } });
  }
  await dashboard.press("Stored…");
  await expect(dashboard.dialog.getByRole("listitem")).toHaveCount(50);
  await dashboard.press("Show more");
  await dashboard.dialog.getByRole("button", { name: /^hall-151 1 × 52/ }).click();
  await expect(dashboard.route).toHaveText("E".repeat(51));
});
