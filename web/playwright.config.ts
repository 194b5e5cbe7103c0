import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const PORT = 8765;

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  // These only end a hang. Speed is measured by the benchmark.
  timeout: 600_000,
  expect: { timeout: 90_000 },
  grepInvert: process.env.BENCH ? undefined : /@bench/,
  use: {
    baseURL: `http://127.0.0.1:${PORT}/dist/`, // a site need not be at the root of its web space
    actionTimeout: 60_000,
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"], // no network
    },
  },
  webServer: { command: `python3 -m http.server --bind 127.0.0.1 ${PORT}`, port: PORT, stderr: "ignore" },
});
