import { defineConfig } from "vitest/config";

// Apart from `npm test`, because installing needs a package registry.
export default defineConfig({
  test: { include: ["test/package/*.check.ts"], testTimeout: 300_000, hookTimeout: 900_000 },
});
