import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";

const directory = await mkdtemp(join(tmpdir(), "planfirst-canary-"));
const choice = await chooseSandbox({ wanted: "bubblewrap", directory, secretPaths: [] });
await rm(directory, { recursive: true });

/** Why bubblewrap cannot run on this machine, or null if it can. */
export const bubblewrapMissing: string | null = choice.kind === "missing" ? choice.reason : null;
