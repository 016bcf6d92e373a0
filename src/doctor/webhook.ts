import { z } from "zod";
import { DELIVERIES, deliverySchema, hasArrived, type WebhookDelivery } from "../github/app-api.ts";
import type { Octokit } from "../github/client.ts";
import { orNotFound } from "../github/errors.ts";
import { counted } from "../text/wording.ts";
import { type DoctorFinding, failed, ok, orOk, warning } from "./finding.ts";

const PATH = "/api/github/webhooks";

/** GitHub keeps deliveries for three days. */
const RECENT_MS = 3 * 24 * 3_600_000;

const REDELIVERY =
  "A running server asks for failed webhooks again, three times at most. After that, redeliver them under Advanced on the App's settings page.";

type WebhookConfig = z.infer<typeof webhookSchema>;
const webhookSchema = z.object({ url: z.string(), secret: z.string(), content_type: z.string() }).partial();

/** A delivery has this cause if GitHub `says` that of it, or if it was answered with one of the `codes`. */
type FailureCause = { says?: RegExp; codes?: number[]; likely: string; fix: string };

/** GitHub's wording is tried before the status code, because GitHub makes up a status code where it got no answer. */
const causes: FailureCause[] = [
  {
    says: /certificate|ssl|tls/i,
    likely: "GitHub does not trust the server's certificate",
    fix: "Serve a valid certificate for the webhook URL's host, with its whole chain.",
  },
  {
    says: /timed? ?out/i,
    likely: "no answer came within ten seconds",
    fix: "Check that no firewall drops GitHub's requests, and that the server is neither asleep nor overloaded.",
  },
  {
    says: /connect|resolve/i,
    codes: [0, 502, 504],
    likely: "the server was not running, or GitHub cannot reach it",
    fix: "Start the server, and check the webhook URL, HOST and PORT. With no public address, set WEBHOOK_PROXY_URL.",
  },
  {
    codes: [400],
    likely: "the signature did not match",
    fix: "Make WEBHOOK_SECRET the same as the secret on the App's settings page, and restart the server.",
  },
  {
    codes: [301, 302, 303, 307, 308, 404, 405],
    likely: "the webhook URL leads elsewhere",
    fix: `Give the server's final address, ending in ${PATH}. GitHub follows no redirect.`,
  },
  {
    codes: [401, 403, 407, 413, 429],
    likely: "a proxy in front of the server refused the request",
    fix: `Let POST ${PATH} through with no login or rate limit, and with bodies of up to 25 MB.`,
  },
  {
    codes: [503],
    likely: "the server was stopping, or could not store the webhook",
    fix: "Check the database and the free disk space, and read the server's log.",
  },
];

const unknownCause: FailureCause = {
  likely: "something other than planfirst answered",
  fix: "Read the response under Advanced on the App's settings page, and check the webhook URL.",
};

export async function readWebhook(asApp: Octokit): Promise<WebhookConfig | null> {
  const reply = await orNotFound(asApp.request("GET /app/hook/config"));
  return reply && webhookSchema.parse(reply.data);
}

/** The last 100 deliveries and the last 100 failures, which on a busy App are older. Newest first. */
export async function readDeliveries(asApp: Octokit): Promise<WebhookDelivery[]> {
  const pages = await Promise.all(
    [{}, { status: "failure" }].map((filter) => orNotFound(asApp.request(DELIVERIES, { per_page: 100, ...filter }))),
  );
  const deliveries = z.array(deliverySchema).parse(pages.flatMap((page) => page?.data ?? []));
  return [...new Map(deliveries.map((delivery) => [delivery.id, delivery])).values()].sort(
    (a, b) => Date.parse(b.at) - Date.parse(a.at) || Number(BigInt(b.id) - BigInt(a.id)),
  );
}

/** No message quotes the URL, since anyone who knows a proxy's channel can read the webhooks. */
export function judgeWebhook(
  app: { url: string; settingsUrl: string },
  webhook: WebhookConfig | null,
  proxyUrl: string | null,
): DoctorFinding[] {
  const where = `under Webhook at ${app.settingsUrl}`;
  const wanted = proxyUrl ? "the value of WEBHOOK_PROXY_URL" : `the server's public address, ending in ${PATH}`;
  if (!webhook?.url || !URL.canParse(webhook.url)) {
    return [failed("The App has no active webhook.", `Tick Active ${where}, and enter ${wanted}.`)];
  }
  const url = new URL(webhook.url);
  const enter = `Enter ${wanted}, ${where}.`;
  const bare = (text: string): string => text.replace(/\/+$/, "");
  return orOk(
    [
      !webhook.secret && failed("The webhook has no secret.", `Enter the value of WEBHOOK_SECRET ${where}.`),
      webhook.content_type === "form" &&
        failed("Webhooks are sent as forms, not as JSON.", "Set content_type to json with PATCH /app/hook/config."),
      isLocal(url) &&
        !isLocal(new URL(app.url)) &&
        failed("The webhook URL names this machine, which GitHub cannot reach.", enter),
      proxyUrl !== null &&
        bare(webhook.url) !== bare(proxyUrl) &&
        warning("GitHub does not send webhooks to WEBHOOK_PROXY_URL.", `${enter} Or unset the variable.`),
      proxyUrl === null &&
        !bare(url.pathname).endsWith(PATH) &&
        warning(`The webhook URL does not end in ${PATH}.`, `${enter} If it is a smee channel, set WEBHOOK_PROXY_URL.`),
    ],
    proxyUrl
      ? "Webhooks go to WEBHOOK_PROXY_URL, which accepts them whether or not the server gets them."
      : `Webhooks go to ${url.host}, with a secret.`,
  );
}

/** `deliveries` are newest first. Failures that a success has followed are history, and only warn. */
export function judgeDeliveries(deliveries: WebhookDelivery[], now: number): DoctorFinding[] {
  const recent = deliveries.filter(({ at }) => now - Date.parse(at) <= RECENT_MS);
  if (recent.length === 0) return [ok("GitHub has sent no webhook in the last three days.")];
  const arrived = new Set(recent.filter(hasArrived).map(({ guid }) => guid));
  const lost = recent.filter(({ guid }) => !arrived.has(guid));

  const findings = [...causes, unknownCause].map((cause) => {
    const failures = lost.filter((delivery) => causeOf(delivery) === cause);
    const [last] = failures;
    if (!last) return false;
    const count = counted(new Set(failures.map(({ guid }) => guid)).size, "webhook");
    const message = `${count} failed, last at ${last.at} with "${last.status}". Likely cause: ${cause.likely}.`;
    return last === recent[0] ? failed(message, cause.fix) : warning(message, `${cause.fix} ${REDELIVERY}`);
  });
  return orOk(findings, "The recent webhooks all arrived.");
}

function causeOf({ status, statusCode }: WebhookDelivery): FailureCause {
  return causes.find(({ says, codes }) => says?.test(status) || codes?.includes(statusCode)) ?? unknownCause;
}

function isLocal({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}
