import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{test,tools}/**/*.test.ts"],
    globalSetup: "test/world/global-setup.ts",
    // Journeys spend much of their time waiting, so two at once pay off even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Journeys start real processes; the limit catches hangs and measures nothing.
    testTimeout: 300_000,
    hookTimeout: 180_000,
  },
});
