import { STATUS_CODES } from "node:http";
import type { Reply } from "./route.ts";

const documentation_url = "https://docs.github.com/rest";
const graphqlLimit = (type: string): Reply => ({
  status: 200,
  body: { errors: [{ type, message: "API rate limit already exceeded for installation ID 51001." }] },
});

const limits = {
  "abuse detection": {
    status: 403,
    body: { message: "You have triggered an abuse detection mechanism. Please wait a few minutes.", documentation_url },
  },
  "submitted too quickly": {
    status: 422,
    body: {
      message: "Validation Failed",
      errors: [{ resource: "PullRequestReview", code: "abuse", field: "base" }],
      documentation_url,
    },
  },
  RATE_LIMIT: graphqlLimit("RATE_LIMIT"),
  RATE_LIMITED: graphqlLimit("RATE_LIMITED"),
};

export type Failure = {
  /** As in the request log, such as `POST /repos/{owner}/{repo}/pulls` or `POST /graphql`. */
  route: string;
  /** Only a request whose body holds this text, such as a mutation's name. */
  holding?: string;
  /** 403 and 429 carry the message of a secondary rate limit. */
  status?: number;
  /** In place of `status`: one of the other ways in which GitHub says that the app is too fast. */
  limit?: keyof typeof limits;
  /** The request takes effect, and only its reply is lost. */
  afterWrite?: boolean;
  headers?: Record<string, string>;
  times?: number;
};

/** Failures that wait for the app's next requests. People's requests never meet them. */
export type Failures = { add(failure: Failure): void; take(route: string, body: unknown): Failure | undefined };

export function createFailures(routes: string[]): Failures {
  const waiting: { failure: Failure; left: number }[] = [];
  return {
    add(failure) {
      if (!routes.includes(failure.route)) {
        throw new Error(`The stand-in has no route "${failure.route}". Write it like "GET /repos/{owner}/{repo}".`);
      }
      waiting.push({ failure, left: failure.times ?? 1 });
    },
    take(route, body) {
      const holds = (text?: string) => !text || JSON.stringify(body ?? "").includes(text);
      const next = waiting.find(({ failure, left }) => failure.route === route && left > 0 && holds(failure.holding));
      if (next) next.left -= 1;
      return next?.failure;
    },
  };
}

export function failureReply({ status, headers, limit }: Failure): Reply {
  if (limit) return { ...limits[limit], headers };
  const limited = status === 403 || status === 429;
  const message = limited ? "You have exceeded a secondary rate limit." : STATUS_CODES[status];
  return { status, headers, body: { message, documentation_url } };
}
