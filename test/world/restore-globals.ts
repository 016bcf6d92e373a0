import { afterAll, vi } from "vitest";

// Test files share a process, so each leaves it as it found it.
afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});
