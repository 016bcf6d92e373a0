import type { Commit } from "./git/commits.ts";
import type { Diff } from "./git/diff.ts";
import type { Objects, Sha } from "./git/objects.ts";
import type { Lag } from "./http/lag.ts";
import type { Deliveries } from "./webhooks/deliveries.ts";

export type Role = "admin" | "maintain" | "write" | "triage" | "read";
export type Account = {
  id: number;
  login: string;
  type: "User" | "Bot" | "Organization";
  role: Role;
  /** Only the bot of another App has it. */
  app?: { id: number; slug: string; permissions: Permissions };
};

export type Scope =
  "contents" | "pull_requests" | "issues" | "checks" | "metadata" | "members" | "merge_queues" | "actions" | "statuses";
export type Permissions = Partial<Record<Scope, "read" | "write">>;
/** Only an installation token has `permissions`. */
export type Token = { account: Account; expiresAt: number; worksFrom?: number; permissions?: Permissions };

export type Label = { id: number; name: string; color: string; description: string | null };
export type Reaction = { id: number; user: Account; content: string; createdAt: string };

/** Anything that someone wrote and can edit. */
export type Post = {
  id: number;
  user: Account;
  body: string;
  createdAt: string;
  updatedAt: string;
  editedAt: string | null;
  reactions: Reaction[];
};

export type IssueEvent = { id: number; event: string; actor: Account; createdAt: string; details: object };

export type Issue = Post & {
  number: number;
  title: string;
  closed: { at: string; by: Account } | null;
  stateReason: string | null;
  /** Its number stays taken. */
  gone: "transferred" | "deleted" | null;
  labels: Label[];
  comments: Post[];
  events: IssueEvent[];
};

/** What a head adds to a base. */
export type Changes = { head: Commit; mergeBase: Commit; commits: Commit[]; diff: Diff };

/** As on GitHub, a pull request is an issue with more to it. */
export type Pull = Issue & {
  pullId: number;
  headRef: string;
  baseRef: string;
  /** The base when the head last moved: it does not follow the base branch. */
  baseSha: Sha;
  changes: Changes;
  /** Every commit that was ever part of the pull request, and so can be reviewed. */
  seenCommits: Set<Sha>;
  forcePushes: { id: number; before: Sha; after: Sha }[];
  draft: boolean;
  mergeCommit: Sha | null;
  requestedUsers: Account[];
  requestedTeams: string[];
  reviews: Review[];
  threads: Thread[];
};

export type ReviewState = "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";
export type Review = Post & { state: ReviewState; commit: Sha; submittedAt: string | null };
export type ReviewComment = Post & { review: Review };

export type Side = "LEFT" | "RIGHT";
export type Place = { line: number; startLine: number | null; position: number };

export type Thread = {
  id: number;
  path: string;
  subject: "line" | "file";
  side: Side;
  startSide: Side | null;
  diffHunk: string;
  original: Place & { changes: Changes };
  /** Null once the thread is outdated. */
  current: Place | null;
  /** The last head on which the thread was current. */
  commit: Sha;
  resolvedBy: Account | null;
  comments: ReviewComment[];
};

export type Annotation = {
  path: string;
  start_line: number;
  end_line: number;
  start_column?: number;
  end_column?: number;
  annotation_level: string;
  message: string;
  title?: string;
  raw_details?: string;
};

/** One App's runs on one commit. Only the suite of another App has `bot`. */
export type CheckSuite = { id: number; head: Commit; createdAt: string; bot?: Account };
export type CheckRun = {
  id: number;
  suite: CheckSuite;
  name: string;
  externalId: string;
  detailsUrl: string | null;
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  startedAt: string;
  completedAt: string | null;
  output: { title: string | null; summary: string | null; text: string | null };
  annotations: Annotation[];
  actions: { label: string; description: string; identifier: string }[];
  /** Only a job of GitHub Actions has it. */
  log?: string;
};

export type CommitStatus = {
  id: number;
  sha: Sha;
  creator: Account;
  state: "error" | "failure" | "pending" | "success";
  context: string;
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
};

export type Download = { content: Buffer | string; contentType: string };

/** Repository settings and quirks that a test can turn on at any time. All start off. */
export type Switches = {
  /** Creating a draft pull request gives 422. */
  refuseDrafts: boolean;
  /** Dismissing a review gives this status. */
  refuseDismissals: false | 403 | 422;
  /** A push to a pull request dismisses its approvals. */
  dismissStaleApprovals: boolean;
  /** A push to a pull request moves the `commit_id` of its approvals to the new head. */
  repointApprovals: boolean;
  /** A ruleset, which people bypass, stops the app from creating, moving or deleting refs. */
  rejectRefUpdates: boolean;
  /** A pull request can be merged only if its branch holds the head of its base. */
  requireUpToDate: boolean;
  /** Only those who are signed in can read the repository. */
  isPrivate: boolean;
  /** Each read misses the writes of up to so long before it. */
  lagMs: number;
  /** Each new installation token is refused for up to so long. */
  tokenLagMs: number;
  /** Both lags are always their whole length, where otherwise each is drawn anew. */
  steadyLag: boolean;
  /** Added to each request. */
  latencyMs: number;
  /** Lag and latency hold for people too. Otherwise only the app meets them, so that a test can check what is true. */
  lagForPeople: boolean;
};

/** A manifest that someone posted. `code` is set once they have created the App, and cleared when it is used. */
export type Registration = {
  owner: Account;
  manifest: { name?: string; hook_attributes?: { url: string }; redirect_url?: string; callback_urls?: string[] };
  state: string | null;
  code: string | null;
  expiresAt: number;
};

/** Everything that the stand-in knows: one organisation, with one repository on which the app is installed. */
export type Hub = {
  origin: string;
  /** The repository's name, then those that it had before. */
  names: [string, ...string[]];
  installation: "active" | "suspended" | "deleted";
  /** What the installation has accepted, which may be less than the App asks for. */
  permissions: Permissions;
  /** When the installation's spent hourly budget is renewed. */
  rateLimitedUntil: number;
  /** The installation's requests in the hour that ends at `resetAt`. */
  budget: { core: number; graphql: number; resetAt: number };
  createdAt: string;
  defaultBranch: string;
  objects: Objects;
  refs: Map<string, Sha>;
  signedCommits: Set<Sha>;
  people: Account[];
  /** Those of other Apps. */
  bots: Account[];
  /** The members of each team, by its slug. */
  teams: Map<string, Account[]>;
  tokens: Map<string, Token>;
  appPublicKey: string;
  appSecrets: { privateKey: string; webhookSecret: string };
  webhookUrl: string;
  registrations: Registration[];
  oauth: {
    clientSecret: string;
    callbackUrls: string[];
    codes: Map<string, { account: Account; redirectUri: string; challenge: string | null; expiresAt: number }>;
  };
  labels: Label[];
  issues: Issue[];
  checkRuns: CheckRun[];
  statuses: CommitStatus[];
  /** By GUID. */
  images: Map<string, Download & { id: number; uploader: Account }>;
  /** By URL. */
  signedLinks: Map<string, Download & { expiresAt: number }>;
  switches: Switches;
  lag: Lag;
  /** Set in the view of a read that lags. */
  isBehind?: boolean;
  nextId(): number;
  deliver(event: string, payload: object): void;
  deliveries: Pick<Deliveries, "attempts" | "redeliver">;
};

export const OWNER: Account = { id: 9001, login: "example-org", type: "Organization", role: "read" };
export const REPOSITORY = { id: 700_001, firstName: "sample" };
export const TEAM = { id: 8001, slug: "maintainers" };
export const APP = { id: 4242, clientId: "Iv23liStandIn", slug: "planfirst", installationId: 51_001 };
export const BOT: Account = { id: 9002, login: `${APP.slug}[bot]`, type: "Bot", role: "write" };
/** What an installation has that never accepted the App's later permissions. */
export const RELEASED_PERMISSIONS: Permissions = {
  contents: "write",
  pull_requests: "write",
  issues: "write",
  checks: "write",
  metadata: "read",
  members: "read",
  merge_queues: "read",
};
export const APP_PERMISSIONS: Permissions = { ...RELEASED_PERMISSIONS, actions: "read", statuses: "read" };

export function botOf(slug: string, id: number, permissions: Permissions): Account {
  const app = { id, slug, permissions: { ...permissions, contents: "read", metadata: "read" } as const };
  return { id: id + 100_000, login: `${slug}[bot]`, type: "Bot", role: "write", app };
}

export const CI_BOT = botOf("sample-ci", 4343, { checks: "write", statuses: "write" });
export const ACTIONS_BOT = botOf("github-actions", 15_368, { checks: "write" });
export const appOf = (bot: Account | undefined): { id: number; slug: string } => bot?.app ?? APP;

const ROLES: Role[] = ["read", "triage", "write", "maintain", "admin"];

export const hasRole = (account: Account, role: Role): boolean => ROLES.indexOf(account.role) >= ROLES.indexOf(role);
export const fullName = (hub: Hub): string => `${OWNER.login}/${hub.names[0]}`;
export const isPull = (issue: Issue): issue is Pull => "pullId" in issue;
export const pullsOf = (hub: Hub): Pull[] => hub.issues.filter(isPull);
export const branchHead = (hub: Hub, branch: string): Sha | undefined => hub.refs.get(`refs/heads/${branch}`);
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export function findAccount(hub: Hub, login: string): Account | undefined {
  return [...hub.people, BOT, ...hub.bots].find((account) => sameName(account.login, login));
}

/** A pending review, and each of its comments, exists for its author alone. */
export function canSee(viewer: Account | undefined, review: Review): boolean {
  return review.state !== "PENDING" || review.user === viewer;
}
