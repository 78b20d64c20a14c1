// The fixtures that every test builds on.

import { test as base, expect } from "@playwright/test";
import { Dashboard } from "./dashboard.ts";
import { Server, type ServerOptions } from "./server.ts";

export { expect };

export const BFS_ROUTE = "SSSSSEESEEESEEEESS";
export const DFS_ROUTE = "SSSSSSSSSEENENNEESEEEESS";
/** Request fields and command-line flags, which the page has no use for. */
export const REQUEST_WORDS = /--[a-z]|\b(read|query|profile|maze)\.[a-z]|[A-Z]+_[A-Z]+/;

interface Fixtures {
  /** The page, showing the puzzle from the shared server. */
  dashboard: Dashboard;
  /** Starts a server for this test alone. */
  serve: (options?: ServerOptions) => Promise<Server>;
  /** Fails any test in which the page throws or breaks its content security policy. */
  watchdog: undefined;
}

export const test = base.extend<Fixtures, { server: Server }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here.
    async ({}, use) => {
      const server = await Server.start({});
      await use(server);
      await server.kill();
    },
    { scope: "worker" },
  ],
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  serve: async ({}, use) => {
    const servers: Server[] = [];
    await use(async (options = {}) => {
      const server = await Server.start(options);
      servers.push(server);
      return server;
    });
    for (const server of servers) await server.kill();
  },
  dashboard: async ({ page, server }, use) => {
    await use(await Dashboard.visit(page, server.url));
  },
  watchdog: [
    async ({ context }, use) => {
      const faults: string[] = [];
      context.on("weberror", (error) => faults.push(String(error.error().stack)));
      context.on("console", (message) => {
        if (message.text().includes("Content Security Policy")) faults.push(message.text());
      });
      await use(undefined);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});
