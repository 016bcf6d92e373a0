import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/world/global-setup.ts",
    // Journeys start real processes; the limit catches hangs and measures nothing.
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
