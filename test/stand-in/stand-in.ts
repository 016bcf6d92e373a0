import { generateKeyPair, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import PQueue from "p-queue";
import { changeInstallation, type InstallationChange, removeIssue, rename } from "./actions/administration.ts";
import { type ActionsJob, addActionsJob, clickAction } from "./actions/checks.ts";
import { enqueue } from "./actions/merge-queue.ts";
import { timestamp } from "./git/commits.ts";
import { openObjects } from "./git/objects.ts";
import { createRepository, readRefs } from "./git/repository.ts";
import { mintLastingToken } from "./http/auth.ts";
import { createFailures, type Failure } from "./http/failures.ts";
import { createLag } from "./http/lag.ts";
import { type LoggedRequest, listener, ROUTE_NAMES } from "./http/server.ts";
import { webUrl } from "./json/links.ts";
import { loadValidator } from "./schemas/validator.ts";
import {
  ACTIONS_BOT,
  type Account,
  APP,
  APP_PERMISSIONS,
  BOT,
  botOf,
  CI_BOT,
  findAccount,
  fullName,
  type Hub,
  RELEASED_PERMISSIONS,
  REPOSITORY,
  type Registration,
  type Role,
  type Switches,
  TEAM,
} from "./state.ts";
import { uploadImage } from "./web/downloads.ts";
import { createDeliveries, type Delivery, type Release } from "./webhooks/deliveries.ts";
import { emitInstallation } from "./webhooks/events.ts";

export type { ActionsJob, Delivery, Failure, LoggedRequest, Release, Role, Switches };

export type StandInOptions = {
  /** A git repository. Its branches and tags are copied, and its current branch becomes the default one. */
  from: string;
  /** Until an App is registered from a manifest, which names another. */
  webhookUrl: string;
  /** Where GitHub may send people who sign in, until an App is registered from a manifest. */
  callbackUrls?: string[];
  /** Checks the app's requests, every reply and every payload against GitHub's schemas. See `violations`. */
  validate?: boolean;
  /** Those that are on from the start. */
  switches?: Partial<Switches>;
  /** With `released`, the installation lacks `actions`, `statuses` and the `status` event until it accepts them. */
  permissions?: "current" | "released";
  /** For the lags. */
  seed?: number;
};

/** GitHub as it is at its worst in everyday use. */
export const awkward = { lagMs: 2_000, tokenLagMs: 2_000, isPrivate: true } satisfies Partial<Switches>;

export type Person = "maintainer" | "reviewer" | "outsider";

export type Faults = Switches & {
  failNext(failure: Failure): void;
  /** Ends every token that the app has minted so far, as the passing of an hour would. */
  expireTokens(): void;
  /** Spends the installation's hourly budget, for REST and GraphQL. It is renewed after so many seconds. */
  spendRateLimit(seconds: number): void;
};

export type StandIn = {
  apiUrl: string;
  /** `owner/name` */
  repo: string;
  gitUrl: string;
  env: Record<"APP_ID" | "PRIVATE_KEY" | "WEBHOOK_SECRET" | "GITHUB_API_URL", string>;
  /** For signing in through the App. */
  oauth: Record<"GITHUB_CLIENT_ID" | "GITHUB_CLIENT_SECRET", string>;
  /** `ci` is of another App, `sample-ci`, which can write check runs and commit statuses. */
  tokens: Record<Person | "ci", string>;
  logins: Record<Person, string>;
  appSlug: string;
  /** In the order in which they were answered. */
  requests: LoggedRequest[];
  /** In the order in which they arose. A duplicate or a redelivery is an entry of its own. */
  deliveries: Delivery[];
  /** With `validate`, one line for each mismatch. */
  violations: string[];
  /** The manifests that were posted and found valid. */
  registrations: Registration[];
  faults: Faults;
  /** All its state, for saving and restoring it. */
  hub: Hub;
  /** Resolves when no delivery is queued or in flight. Held ones do not count. */
  settled(): Promise<void>;
  holdDeliveries(): void;
  /** Ends the hold, and resolves as `settled` does. */
  releaseDeliveries(how?: Release): Promise<void>;
  /** Sends every delivery so far once more, with its GUID, and resolves as `settled` does. */
  redeliverAll(): Promise<void>;
  /** Sends `installation.created`, and resolves as `settled` does. The app has access with or without it. */
  install(): Promise<void>;
  /**
   * While it is suspended, and once it is deleted, the app has no access and gets no further webhooks.
   * New permissions reach only the tokens that are minted after they were accepted.
   */
  changeInstallation(action: InstallationChange): void;
  /** The old name goes on working, through redirects. `repo` and `gitUrl` keep it. */
  rename(name: string): void;
  /** Transfers the issue to a repository that nobody here can see, or deletes it. */
  removeIssue(number: number, how: "transferred" | "deleted"): void;
  /** `none` leaves read access, as in a public repository. */
  setPermission(login: string, level: Role | "none"): void;
  /** Creates the team, or replaces its members. */
  setTeam(slug: string, logins: string[]): void;
  /** Installs another App, which can review and comment, and gives its token. */
  addBot(slug: string): string;
  /** Adds a finished job of GitHub Actions, and gives the id that it shares with its check run. */
  addActionsJob(job: ActionsJob): Promise<number>;
  /** Gives the URL that GitHub's editor would put into the text. */
  uploadImage(bytes: Uint8Array, contentType: string): string;
  /** Presses a button on a check run, for which GitHub has no API. */
  clickAction(checkRunId: number, identifier: string, login: string): void;
  /** Adds a pull request to the merge queue, and gives the merge group's head. The group is never merged. */
  enqueue(pull: number, login: string): Promise<string>;
  close(): Promise<void>;
};

// Making a key takes longer than the rest of a start, so a process's stand-ins share one.
let appKeys: Promise<{ publicKey: string; privateKey: string }> | undefined;

export async function startStandIn(options: StandInOptions): Promise<StandIn> {
  const { from, webhookUrl, validate, switches, seed = 1 } = options;
  if (!URL.canParse(webhookUrl) || !/^https?:\/\//.test(webhookUrl)) {
    throw new Error(`The webhook URL must be an http or https URL, not "${webhookUrl}".`);
  }
  appKeys ??= promisify(generateKeyPair)("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs1", format: "pem" },
  });
  const validator = validate ? await loadValidator() : undefined;
  const dir = await mkdtemp(join(tmpdir(), "planfirst-stand-in-"));
  const removeDir = () => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  const defaultBranch = await createRepository(from, dir).catch(async (error) => {
    await removeDir();
    throw error;
  });
  const [refs, { publicKey, privateKey }] = await Promise.all([readRefs(dir), appKeys]);

  // An idle connection stays open, so that no request can race with its closing.
  const server = createServer({ keepAliveTimeout: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const secret = randomBytes(20).toString("hex");
  const deliveries = createDeliveries(() => new URL(hub.webhookUrl), secret);
  const failures = createFailures(ROUTE_NAMES);
  const turns = new PQueue({ concurrency: 1 });
  const requests: LoggedRequest[] = [];

  const faults: Faults = {
    refuseDrafts: false,
    refuseDismissals: false,
    dismissStaleApprovals: false,
    repointApprovals: false,
    rejectRefUpdates: false,
    requireUpToDate: false,
    isPrivate: false,
    lagMs: 0,
    tokenLagMs: 0,
    steadyLag: false,
    latencyMs: 0,
    lagForPeople: false,
    ...switches,
    failNext: failures.add,
    expireTokens() {
      for (const token of hub.tokens.values()) if (token.account === BOT) token.expiresAt = 0;
    },
    spendRateLimit(seconds) {
      hub.rateLimitedUntil = Date.now() + seconds * 1000;
    },
  };
  // GitHub's ids have outgrown 32 bits.
  let lastId = 3_000_000_000;
  const hub: Hub = {
    origin,
    names: [REPOSITORY.firstName],
    installation: "active",
    permissions: options.permissions === "released" ? RELEASED_PERMISSIONS : APP_PERMISSIONS,
    rateLimitedUntil: 0,
    budget: { core: 0, graphql: 0, resetAt: 0 },
    deliveries,
    createdAt: timestamp(),
    defaultBranch,
    objects: openObjects(dir),
    refs,
    signedCommits: new Set(),
    people: [
      { id: 1001, login: "maintainer", type: "User", role: "write" },
      { id: 1002, login: "reviewer", type: "User", role: "write" },
      { id: 1003, login: "outsider", type: "User", role: "read" },
    ],
    bots: [CI_BOT, ACTIONS_BOT],
    teams: new Map(),
    tokens: new Map(),
    appPublicKey: publicKey,
    appSecrets: { privateKey, webhookSecret: secret },
    webhookUrl,
    registrations: [],
    oauth: {
      clientSecret: randomBytes(20).toString("hex"),
      callbackUrls: options.callbackUrls ?? [],
      codes: new Map(),
    },
    labels: [],
    issues: [],
    checkRuns: [],
    statuses: [],
    images: new Map(),
    signedLinks: new Map(),
    switches: faults,
    lag: createLag(faults, seed),
    nextId: () => ++lastId,
    deliver(event, payload) {
      if (hub.installation !== "active" && event !== "installation") return;
      const delivery = deliveries.add(event, payload);
      validator?.checkDelivery(delivery);
    },
  };
  server.on("request", listener({ hub, turns, failures, requests, validator }));

  function person(login: string): Account {
    const account = hub.people.find((candidate) => candidate.login === login);
    if (!account) throw new Error(`The stand-in has no person "${login}". Use one of its \`logins\`.`);
    return account;
  }
  const tokenOf = (login: Person) => mintLastingToken(hub, person(login));
  hub.teams.set(TEAM.slug, ["maintainer", "reviewer"].map(person));

  return {
    apiUrl: origin,
    repo: fullName(hub),
    gitUrl: webUrl(hub, ".git"),
    env: { APP_ID: String(APP.id), PRIVATE_KEY: privateKey, WEBHOOK_SECRET: secret, GITHUB_API_URL: origin },
    oauth: { GITHUB_CLIENT_ID: APP.clientId, GITHUB_CLIENT_SECRET: hub.oauth.clientSecret },
    tokens: {
      maintainer: tokenOf("maintainer"),
      reviewer: tokenOf("reviewer"),
      outsider: tokenOf("outsider"),
      ci: mintLastingToken(hub, CI_BOT),
    },
    logins: { maintainer: "maintainer", reviewer: "reviewer", outsider: "outsider" },
    appSlug: APP.slug,
    requests,
    deliveries: deliveries.log,
    violations: validator?.violations ?? [],
    registrations: hub.registrations,
    faults,
    hub,
    settled: deliveries.settled,
    holdDeliveries: deliveries.hold,
    releaseDeliveries: deliveries.release,
    redeliverAll: deliveries.redeliverAll,
    install() {
      emitInstallation(hub, "created", person("maintainer"));
      return deliveries.settled();
    },
    changeInstallation: (action) => changeInstallation(hub, action, person("maintainer")),
    rename: (name) => rename(hub, name, person("maintainer")),
    removeIssue: (number, how) => removeIssue(hub, number, how, person("maintainer")),
    setPermission(login, level) {
      person(login).role = level === "none" ? "read" : level;
    },
    setTeam(slug, logins) {
      hub.lag.beforeWrite(hub);
      hub.teams.set(slug, logins.map(person));
    },
    addBot(slug) {
      if (findAccount(hub, `${slug}[bot]`)) throw new Error(`The stand-in already has an App "${slug}".`);
      const bot = botOf(slug, 5000 + hub.bots.length, { pull_requests: "write", issues: "write" });
      hub.bots.push(bot);
      return mintLastingToken(hub, bot);
    },
    addActionsJob: (job) => turns.add(() => addActionsJob(hub, job)),
    uploadImage: (bytes, contentType) => uploadImage(hub, person("maintainer"), Buffer.from(bytes), contentType),
    clickAction: (checkRunId, identifier, login) => clickAction(hub, checkRunId, identifier, person(login)),
    enqueue: (pull, login) => turns.add(() => enqueue(hub, pull, person(login))),
    async close() {
      server.close().closeAllConnections();
      await Promise.all([deliveries.close(), turns.onIdle()]);
      await hub.objects.close();
      await removeDir();
    },
  };
}
