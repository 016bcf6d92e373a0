import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadEnvFile } from "../../src/cli/env-file.ts";

test.each(["   ", "\t", "  # Only ours", "rubbish", "\r"])("a setting below the line %j holds", (line) => {
  const folder = mkdtempSync(join(tmpdir(), "planfirst-env-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  vi.stubEnv("PLANFIRST_OWNERS", "");
  onTestFinished(() => vi.unstubAllEnvs());
  writeFileSync(join(folder, ".env"), `# Settings\n${line}\nPLANFIRST_OWNERS=example-org\n`);

  loadEnvFile(join(folder, ".env"));
  expect(process.env.PLANFIRST_OWNERS).toBe("example-org");
});
