// The browser tests. They need the binary (cargo build) and Chromium; tests/browser/programs.js finds both.
import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/programs.js";

export default defineConfig({
  testDir: "tests/browser",
  workers: 2,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions: launchOptions(), actionTimeout: 20_000 },
});
