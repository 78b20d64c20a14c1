import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only end a hung test. No test asserts how long anything takes.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 860 },
    // The page then skips to the end of each search. The playback tests turn motion back on.
    reducedMotion: "reduce",
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--disable-gpu"] },
  },
  projects: [
    { name: "features", testMatch: "*.spec.ts" },
    { name: "measure", testMatch: "measure.ts" },
  ],
});
