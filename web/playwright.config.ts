import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

function pathOf(program: string): string {
  return execFileSync("sh", ["-c", `command -v ${program} || true`])
    .toString()
    .trim();
}

const chromium = {
  launchOptions: {
    executablePath: process.env.CHROMIUM ?? pathOf("chromium"),
    args: ["--disable-gpu"],
  },
};
// A stock Firefox, driven over WebDriver BiDi.
const firefox = {
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: {
    executablePath: process.env.FIREFOX ?? pathOf("firefox-esr"),
    firefoxUserPrefs: { "ui.prefersReducedMotion": 1 },
  },
} as const;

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
  },
  projects: [
    { name: "features", testMatch: "*.spec.ts", use: chromium },
    { name: "firefox", testMatch: "*.spec.ts", grepInvert: /@chromium/, use: firefox },
    { name: "measure", testMatch: "measure.ts", use: chromium },
  ],
});
