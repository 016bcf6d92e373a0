import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

// `npm test` runs the projects named quick*, and `npm run test:system` the others.

/** Slow, or in need of more than Node and git. Every other test file is quick. */
const SYSTEM = /\.system\.test\.ts$|^tools\/|^test\/journeys\/(?!main-flow)/;

/** Installs from the package registry. */
const PACKAGE = /^test\/package\//;

const files = ["test", "tools"]
  .flatMap((folder) =>
    readdirSync(join(import.meta.dirname, folder), { recursive: true }).map((name) => `${folder}/${name}`),
  )
  .filter((file) => file.endsWith(".test.ts"));

/** `vi.mock` needs modules that nobody has loaded yet, and nock, as the model's tests use it too, replaces HTTP for good. */
const needsOwnProcess = (file: string) =>
  /vi\.mock\(|from "(nock|.*\/provider\.ts)"/.test(readFileSync(join(import.meta.dirname, file), "utf8"));

// Journeys start real processes; the limits catch hangs and measure nothing.
const limits = { testTimeout: 300_000, hookTimeout: 180_000 };

const project = (name: string, include: string[], options: object) => ({
  test: { name, include, ...limits, ...options },
});

/** Loading the program and GitHub's schemas takes longer than most files' tests, so files share a process if they can. */
function suite(name: string, include: string[]) {
  // These tests talk to loopback only, and each Node that they start would parse the certificates first.
  const env = { NODE_EXTRA_CA_CERTS: "" };
  const sharing = include.filter((file) => !needsOwnProcess(file));
  return [
    project(name, sharing, { env, isolate: false, setupFiles: "test/world/restore-globals.ts" }),
    project(`${name}-isolated`, include.filter(needsOwnProcess), { env }),
  ];
}

export default defineConfig({
  test: {
    projects: [
      ...suite(
        "quick",
        files.filter((file) => !SYSTEM.test(file) && !PACKAGE.test(file)),
      ),
      ...suite(
        "system",
        files.filter((file) => SYSTEM.test(file)),
      ),
      project(
        "package",
        files.filter((file) => PACKAGE.test(file)),
        { hookTimeout: 900_000 },
      ),
    ],
    globalSetup: "test/world/global-setup.ts",
    // Journeys spend some of their time waiting, so two more workers than cores keep them all busy.
    maxWorkers: availableParallelism() + 2,
  },
});
