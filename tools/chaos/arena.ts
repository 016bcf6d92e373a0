import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRepository } from "../../test/git/sample-repository.ts";
import { files } from "../../test/journeys/sample.ts";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { type Script, startScriptedModel } from "../../test/scripted-model/server.ts";
import { awkward, startStandIn } from "../../test/stand-in/stand-in.ts";
import { person } from "../../test/world/person.ts";
import { startForwarder } from "./forwarder.ts";
import { startWorker, type Worker } from "./worker.ts";

export const SWEEP_SECONDS = 15;

export type Arena = Awaited<ReturnType<typeof startArena>>;

/** A stand-in that lags, a scripted model, and one server on SQLite or, with `databaseUrl`, two on PostgreSQL. */
export async function startArena(main: string, script: Script, seed: number, databaseUrl?: string) {
  const workers: Worker[] = [];
  const forwarder = await startForwarder(() => workers.map(({ port }) => port));
  const repository = await createRepository(files);
  const github = await startStandIn({
    from: repository.directory,
    webhookUrl: forwarder.webhookUrl,
    switches: awkward,
    seed,
  });
  const model = await startScriptedModel(script);
  const home = await mkdtemp(join(tmpdir(), "planfirst-chaos-"));

  const dataDirs = (databaseUrl ? ["first", "second"] : ["only"]).map((name) => join(home, name));
  for (const dataDir of dataDirs) {
    const worker = await startWorker(main, home, {
      ...github.env,
      ...(databaseUrl && { DATABASE_URL: databaseUrl }),
      OPENAI_BASE_URL: model.baseUrl,
      OPENAI_API_KEY: model.apiKey,
      PLANFIRST_MODEL: "scripted",
      PLANFIRST_DATA_DIR: dataDir,
      PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "bubblewrap",
      PLANFIRST_WRITES_PER_MINUTE: "60000",
      PLANFIRST_SWEEP_SECONDS: String(SWEEP_SECONDS),
      // From Node 22 on, this makes the many restarts cheaper.
      NODE_COMPILE_CACHE: join(home, "compile-cache"),
    });
    workers.push(worker);
  }

  return {
    github,
    model,
    workers,
    home,
    dataDirs,
    databaseUrl,
    maintainer: person(github, "maintainer"),
    reviewer: person(github, "reviewer"),
    outsider: person(github, "outsider"),
    /** What the app wrote to GitHub so far, apart from asking for tokens and redeliveries. */
    writes: () =>
      github.requests.filter(({ actor, write, route }) => actor === "app" && write && !route.includes(" /app/")),
    async close() {
      await Promise.all(workers.map((worker) => worker.end("SIGKILL")));
      forwarder.close();
      await Promise.all([github.close(), model.close(), repository.remove()]);
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
