import { Dashboard } from "./support/dashboard.ts";
import { BFS_ROUTE, expect, test } from "./support/test.ts";

test("no route shows plainly, and the nearest cell is offered", async ({ dashboard, page }) => {
  await dashboard.openText("S..#G");
  await expect(dashboard.verdict).toHaveText("No route");
  await expect(dashboard.route).toContainText("no goal can be reached");
  await expect(dashboard.cost).toHaveText("–");
  await page.getByLabel("If no route, go nearest").check();
  await expect(dashboard.verdict).toHaveText("Nearest cell only");
  await expect(dashboard.route).toHaveText("EE");
});

test("a malformed maze is refused in the server's words, and the old one stays", async ({
  dashboard,
}) => {
  await dashboard.submitText("[[0, 1], [0]]");
  await expect(dashboard.dialog.getByRole("alert")).toContainText(/The server refused this: .*row/);
  await dashboard.press("Cancel");
  await expect(dashboard.route).toHaveText(BFS_ROUTE);
});

test("a refused search shows in its pane", async ({ dashboard, page }) => {
  await dashboard.openText("+--+--+\n|S |G |\n+  +  +\n|     |\n+--+--+");
  await page.getByLabel("Diagonal steps").selectOption("always");
  await expect(dashboard.verdict).toHaveText("Failed");
  await expect(dashboard.notice).toContainText(/The server refused this: .*diagonal/);
});

test("a server's limit is named", async ({ page, serve }) => {
  const server = await serve({ args: ["--max-cells", "500"] });
  const dashboard = await Dashboard.visit(page, server.url);
  await dashboard.submitGenerate("Loops", { Rows: 51, Columns: 51 });
  await expect(dashboard.dialog.getByRole("alert")).toContainText(/Too large for this server.*500/);
});

test("a server's error shows as text, and can be retried", async ({ dashboard, page }) => {
  const headers = {
    "content-type": "application/grpc-web+proto",
    "grpc-status": "13",
    "grpc-message": "<i>broken</i>",
  };
  await page.route("**/SolveTrace", (route) => route.fulfill({ headers }), { times: 1 });
  await dashboard.press("Puzzle");
  await expect(dashboard.banner).toContainText("Server error <i>broken</i>");
  await dashboard.press("Try again");
  await expect(dashboard.route).toHaveText(BFS_ROUTE);
});

test("a file's name is text", async ({ dashboard }) => {
  await dashboard.drop("<u>hall</u>.txt", "S..G");
  await expect(dashboard.title).toHaveText("<u>hall</u>.txt");
});

test("a lost connection shows, and the edit is solved once the server is back", async ({
  page,
  serve,
}) => {
  const server = await serve();
  const dashboard = await Dashboard.visit(page, server.url);
  await server.kill();
  await dashboard.drag([1, 1], [3, 1]);
  await expect(dashboard.banner).toContainText("Connection lost");
  await expect(dashboard.route).toBeEmpty();
  await serve({ listen: new URL(server.url).host });
  await dashboard.press("Try again");
  await expect(dashboard.route).toHaveText(BFS_ROUTE.slice(2));
  await expect(dashboard.banner).toBeHidden();
});

for (const [where, length] of [
  ["between messages", (body: Buffer): number => 5 + body.readUInt32BE(1)],
  ["inside a message", (body: Buffer): number => body.length >> 1],
] as const) {
  test(`a stream cut ${where} is not taken for an answer`, async ({ dashboard, page }) => {
    await page.route("**/SolveTrace", async (route) => {
      const response = await route.fetch();
      const body = await response.body();
      await route.fulfill({ response, body: body.subarray(0, length(body)) });
    });
    await dashboard.press("Puzzle");
    await expect(dashboard.banner).toContainText("Connection lost");
    await expect(dashboard.verdict).toHaveText("Failed");
  });
}
