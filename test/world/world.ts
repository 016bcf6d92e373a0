import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { createRepository } from "../git/sample-repository.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { type Script, startScriptedModel } from "../scripted-model/server.ts";
import { type Switches, startStandIn } from "../stand-in/stand-in.ts";
import { person } from "./person.ts";
import { query } from "./postgres.ts";
import { freePort, startServer } from "./server.ts";
import { until } from "./until.ts";

export type WorldOptions = {
  /** The compiled `planfirst` command, to run as a process of its own. Without it, the server runs in this process. */
  main?: string;
  files: Record<string, string>;
  /** Changes the repository before GitHub gets it, for what `files` cannot say, such as modes and links. */
  prepare?(directory: string): Promise<unknown>;
  script: Script;
  env?: Record<string, string>;
  /** People can sign in, and GitHub links to the server's pages. */
  pages?: boolean;
  validate?: boolean;
  /** How the stand-in behaves from the start. */
  switches?: Partial<Switches>;
  seed?: number;
  /** `released`: the App has only the permissions of the first release. */
  permissions?: "released";
};

export type World = Awaited<ReturnType<typeof startWorld>>;

/** The real server between the stand-in and a scripted model, and three people. */
export async function startWorld({ main, files, prepare, script, env, pages, ...standIn }: WorldOptions) {
  const port = await freePort();
  const repository = await createRepository(files);
  await prepare?.(repository.directory);
  const url = `http://127.0.0.1:${port}`;
  const webhookUrl = `${url}/api/github/webhooks`;
  const github = await startStandIn({
    from: repository.directory,
    webhookUrl,
    callbackUrls: [`${url}/auth/callback`],
    ...standIn,
  });
  const model = await startScriptedModel(script);
  const home = await mkdtemp(join(tmpdir(), "planfirst-server-"));
  const dataDir = env?.PLANFIRST_DATA_DIR ?? join(home, "data");
  const removeParts = () =>
    Promise.all([github.close(), model.close(), repository.remove(), rm(home, { recursive: true, force: true })]);

  const settings = {
    ...github.env,
    ...(pages && { ...github.oauth, PLANFIRST_PUBLIC_URL: url }),
    PORT: String(port),
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: model.apiKey,
    PLANFIRST_MODEL: "scripted",
    PLANFIRST_DATA_DIR: dataDir,
    PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "bubblewrap",
    PLANFIRST_WRITES_PER_MINUTE: "60000",
    ...env,
  };
  async function start(more = {}) {
    if (main) return startServer(main, home, { ...settings, ...more });
    // Loaded on use, since whoever gives `main` has no need of the source.
    const { startInProcess } = await import("./in-process.ts");
    return startInProcess({ ...settings, ...more });
  }
  let server = await start().catch(async (error) => {
    await removeParts();
    throw error;
  });
  let earlierLogs = "";

  const others = [];

  // Kept open, since `settled` asks twenty times a second.
  let reader: Database.Database | undefined;

  /** Rows of the server's own store. */
  async function stored(sql: string) {
    if (env?.DATABASE_URL) return query(env.DATABASE_URL, sql);
    reader ??= new Database(join(dataDir, "planfirst.db"), { readonly: true });
    return reader.prepare(sql).all();
  }

  function closeReader() {
    reader?.close();
    reader = undefined;
  }

  /** Asks the store, so that "nothing happened" is known rather than waited for. */
  async function isIdle(despiteJobs: boolean) {
    const due = ["deliveries WHERE handled = 0", "issues WHERE settled = 0", ...(despiteJobs ? [] : ["jobs"])];
    return (await stored(due.map((rows) => `SELECT 1 FROM ${rows}`).join(" UNION ALL "))).length === 0;
  }

  return {
    github,
    model,
    settings,
    maintainer: person(github, "maintainer"),
    reviewer: person(github, "reviewer"),
    outsider: person(github, "outsider"),
    url: server.url,
    log: () => [earlierLogs, ...[server, ...others].map((each) => each.log())].join(""),
    stored,
    /** The one that gets the webhooks. */
    server: () => server,

    /** One more server on the same `DATABASE_URL`, with a port and a data directory of its own. */
    async addServer() {
      const own = { PORT: String(await freePort()), PLANFIRST_DATA_DIR: join(home, `data-${others.length}`) };
      const other = await start(own);
      others.push(other);
      return other;
    },

    /** What the app wrote to GitHub so far, apart from asking for tokens. */
    writes: () =>
      github.requests.filter(({ actor, write, route }) => actor === "app" && write && !route.endsWith("access_tokens")),

    /** Resolves once the app has done all that it is going to. `despiteJobs` is for when a script holds a reply. */
    async settled({ despiteJobs = false } = {}) {
      let quietLooks = 0;
      let requests = -1;
      await until(
        "the app has nothing left to do",
        async () => {
          await github.settled();
          const before = requests;
          requests = github.requests.filter(({ actor }) => actor === "app").length;
          quietLooks = requests === before && (await isIdle(despiteJobs)) ? quietLooks + 1 : 0;
          return quietLooks === 3;
        },
        240_000,
      );
    },

    /** `meanwhile` happens while no server runs, so its webhooks are lost, or with `redeliverable` fail. */
    async restart(
      options: {
        signal?: NodeJS.Signals;
        env?: Record<string, string>;
        meanwhile?(): Promise<unknown>;
        redeliverable?: boolean;
      } = {},
    ) {
      closeReader();
      await server.stop(options.signal);
      earlierLogs += server.log();
      const loses = options.meanwhile && !options.redeliverable;
      if (loses) github.holdDeliveries();
      await options.meanwhile?.();
      if (loses) await github.releaseDeliveries({ drop: true });
      await github.settled();
      server = await start(options.env);
    },

    async close() {
      closeReader();
      await Promise.all([server, ...others].map((each) => each.stop()));
      await removeParts();
    },
  };
}
