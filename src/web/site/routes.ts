import type { Context } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { withStacksLanded } from "../../run/assess/queue.ts";
import { urgencies } from "../../run/overview.ts";
import type { ListedRun } from "../../store/overviews.ts";
import type { Store } from "../../store/store.ts";
import { printable } from "../../text/printable.ts";
import type { Secrets } from "../../text/secrets.ts";
import { Router } from "../router.ts";
import { operatorsHome, type ServerFacts } from "./home.ts";
import { shortened, shownJobs } from "./jobs.ts";
import { layout, notice, rootOf, siteHeaders } from "./layout.ts";
import { everyFewSeconds, type PageSource, streamPage } from "./live.ts";
import { listQuerySchema, RUNS_PER_PAGE, runList, sinceOf, urgencyOf } from "./run-list.ts";
import { jobPage, type RunContext, runPage } from "./run-page.ts";
import { signInRoutes, type Viewer, type ViewerParts, viewerFinder } from "./viewers.ts";

type SiteParts = ViewerParts & {
  store: Store;
  secrets: Secrets;
  /** The origin of GitHub's pages. */
  github: string;
  /** How the operator starts planfirst in a terminal. */
  command: string;
  server: { facts(): Promise<ServerFacts>; examine(): void };
  stopping: AbortSignal;
};

/** Null if there is no such page, or this viewer may not know of it. */
type FindPage = (c: Context, viewer: Viewer) => Promise<PageSource | null>;

const RUN = "/runs/:owner/:repo/:issue/:run";
const LIVE_ROWS = 8;
const ROWS_PER_PAGE = 60;

const whole = z
  .string()
  .regex(/^\d{1,9}$/)
  .transform(Number);
const name = z.string().regex(/^[\w.-]+$/);
const runName = z.object({ owner: name, repo: name, issue: whole, run: whole, job: whole.optional() });

/** The pages that people read. None of them changes a run. */
export function siteRoutes(parts: SiteParts): Router {
  const { store, secrets, oauth, command, server, log } = parts;
  const viewerOf = viewerFinder(parts);
  const router = new Router();

  /** Everything that is shown passes through here. */
  function cleaned<T>(data: T): T {
    const clean = (_: string, value: unknown): unknown =>
      typeof value === "string" ? secrets.redact(printable(value)) : value;
    return JSON.parse(JSON.stringify(data, clean));
  }

  function signInNotice(c: Context, title: string): ReturnType<typeof notice> {
    const url = `${rootOf(c)}auth/sign-in?${new URLSearchParams({ next: c.req.path.slice(1) })}`;
    const button = oauth && html`<p><a class="button" href="${url}">Sign in with GitHub</a></p>`;
    const people = oauth
      ? "Maintainers see the runs of their repositories."
      : "Signing in with GitHub is not set up here.";
    return notice(c, title, `${people} The operator gets a link from \`${command} link\`.`, button);
  }

  /** One address gives the page, and to an `EventSource` its changes. */
  async function serve(c: Context, viewer: Viewer | null, find: FindPage): Promise<Response> {
    if (!viewer) return c.html(signInNotice(c, "Sign in to see runs"), 401);
    const source = await find(c, viewer);
    if (!source) {
      const why = "There is no such page among the repositories that you maintain.";
      return c.html(notice(c, "Not found", why, null, viewer.name), 404);
    }
    if (c.req.method !== "GET" || c.req.header("accept") !== "text/event-stream") {
      return c.html(layout(c, await source.render(), viewer.name, true));
    }
    return streamPage(c, () => viewerOf(c).then((current) => current && find(c, current)), parts.stopping);
  }

  const home: FindPage = async (_, { repositories }) =>
    repositories
      ? null
      : {
          stamp: async () => everyFewSeconds(2),
          render: async () => operatorsHome(cleaned(await server.facts()), Date.now()),
        };

  const list: FindPage = async (c, { repositories }) => ({
    stamp: async () => everyFewSeconds(5),
    async render() {
      const [query, now] = [listQuerySchema.parse(c.req.query()), Date.now()];
      const filter = { repositories, text: query.q };
      const offset = (query.page - 1) * RUNS_PER_PAGE;
      const runs = await store.overviews.list({ ...filter, urgency: urgencyOf(query) }, offset, RUNS_PER_PAGE + 1);
      return runList(query, cleaned(runs), await store.overviews.totals(filter, sinceOf(query, now)), now);
    },
  });

  const runOrJob: FindPage = async (c, { repositories }) => {
    const wanted = runName.safeParse(c.req.param()).data;
    const run =
      wanted && (await store.overviews.find(repositories, { ...wanted, repository: `${wanted.owner}/${wanted.repo}` }));
    if (!wanted || !run) return null;
    const { job } = wanted;
    if (job !== undefined && (job < 1 || job > (await store.history.countStarts(run.issueKey, run.run)))) return null;
    const context = { run: cleaned(run), root: rootOf(c), github: parts.github, now: Date.now() };
    // The bars of running jobs grow by themselves.
    const tick = run.urgency === urgencies.working ? everyFewSeconds(5) : "";
    return {
      stamp: async () => (await store.reader.stamp(run.issueKey, run.run)) + tick,
      render: () =>
        job === undefined ? renderRun(context) : renderJob(context, job, whole.safeParse(c.req.query("before")).data),
    };
  };

  async function historyOf({ issueKey, run }: ListedRun): ReturnType<Store["reader"]["history"]> {
    const history = await store.reader.history(await store.reader.name(issueKey, run));
    return { ...history, results: withStacksLanded(history, history.intent?.observed.commits ?? []) };
  }

  async function renderRun(context: RunContext): ReturnType<PageSource["render"]> {
    const history = await historyOf(context.run);
    const jobs = shownJobs(history, context.now);
    const running = jobs.filter(({ isRunning }) => isRunning);
    const ends = running.map(async ({ id, number }) => [
      number,
      (await store.reader.latestEntries(id, LIVE_ROWS)).map(shortened),
    ]);
    const latest = Object.fromEntries(await Promise.all(ends));
    const plans = await store.reader.planVersions(context.run.issueKey, context.run.run);
    return runPage(context, cleaned({ history, jobs, plans, latest }));
  }

  async function renderJob(context: RunContext, number: number, before?: number): ReturnType<PageSource["render"]> {
    const jobs = cleaned(shownJobs(await historyOf(context.run), context.now));
    const job = jobs[number - 1];
    if (!job) throw new Error(`Job ${number} is no longer stored.`);
    const entries = await store.reader.latestEntries(job.id, ROWS_PER_PAGE, before);
    return jobPage(context, jobs, job, cleaned(entries.map(shortened)), before === undefined);
  }

  for (const path of ["/", "/runs/*", "/auth/*", "/operator/*", "/setup/*"]) {
    router.use(path, (c, next) => {
      for (const [header, value] of Object.entries(siteHeaders)) c.header(header, value);
      return next();
    });
  }
  router.onError((error, c) => {
    // The error itself may hold a person's token.
    log.warn({ reason: error.message }, "A page could not be shown");
    return c.html(
      notice(c, "This page cannot be shown now", "GitHub or the database did not answer. Reload in a moment."),
      503,
    );
  });
  router.route("/", signInRoutes(parts, command));

  router.get("/", async (c) => {
    const viewer = await viewerOf(c).catch(() => null);
    if (!viewer) return c.html(signInNotice(c, "planfirst is running"));
    if (!viewer.repositories) return serve(c, viewer, home);
    const link = html`<p><a class="button" href="runs">See the runs</a></p>`;
    return c.html(
      notice(c, "planfirst is running", "You see the runs of the repositories that you maintain.", link, viewer.name),
    );
  });
  router.post("/operator/doctor", async (c) => {
    if (await parts.sessions.get(c, "operator")) server.examine();
    return c.redirect(rootOf(c), 303);
  });
  router.get("/runs", async (c) => serve(c, await viewerOf(c), list));
  router.get("/runs/", (c) => c.redirect("../runs"));
  router.on("GET", [RUN, `${RUN}/jobs/:job`, "/runs/*"], async (c) => serve(c, await viewerOf(c), runOrJob));

  // Setup's pages are gone, but a browser may still be on one.
  router.get("/setup/registered", (c) =>
    c.html(
      notice(
        c,
        "Setup is not running",
        `If you have just created another App, stop planfirst, run \`${command} setup\`, and reload this page within an hour.`,
      ),
    ),
  );
  return router.all("/setup/*", (c) => c.redirect(rootOf(c), 303));
}
