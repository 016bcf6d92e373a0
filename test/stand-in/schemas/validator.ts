import { readFile } from "node:fs/promises";
import type { ErrorObject } from "ajv";
import { GRAPHQL } from "../graphql/serve.ts";
import type { Reply } from "../http/route.ts";
import type { LoggedRequest } from "../http/server.ts";
import type { Delivery } from "../webhooks/deliveries.ts";
import { EXCEPTIONS } from "./exceptions.ts";

export type Validator = {
  violations: string[];
  checkRequest(request: LoggedRequest, query: URLSearchParams, reply: Reply): void;
  checkReply(route: string, reply: Reply): void;
  checkDelivery(delivery: Pick<Delivery, "event" | "action" | "payload">): void;
};

type Schema = { properties?: Record<string, Schema>; else?: Schema };

type Schemas = {
  find(key: string): Schema | undefined;
  /** One line for each way in which `value` differs from the schema named `key`. */
  mismatches(key: string, value: unknown): string[];
};

async function loadSchemas(file: string, coerceTypes = false): Promise<Schemas> {
  const [{ Ajv }, formats] = await Promise.all([import("ajv"), import("ajv-formats")]);
  const { $defs } = JSON.parse(await readFile(new URL(file, import.meta.url), "utf8"));
  const options = { strict: false, allErrors: true, inlineRefs: false, validateSchema: false, logger: false } as const;
  const ajv = new Ajv({ ...options, coerceTypes, code: { optimize: false } });
  formats.default.default(ajv);
  // Ajv compiles a schema when it is first asked for, and shares what two schemas both refer to.
  for (const [key, schema] of Object.entries<object>($defs)) ajv.addSchema(schema, encodeURIComponent(key));
  return {
    find: (key) => $defs[key],
    mismatches(key, value) {
      const validate = ajv.getSchema(encodeURIComponent(key));
      if (!validate) return [`${key}: not in GitHub's schema`];
      validate(value);
      const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== "if");
      return errors.map((error) => `${key}: ${describe(error)}`);
    },
  };
}

function describe({ instancePath, message, params }: ErrorObject): string {
  return `${instancePath || "/"} ${message}${params.additionalProperty ? ` (${params.additionalProperty})` : ""}`;
}

let loading: Promise<[Schemas, Schemas, Schemas]> | undefined;

export async function loadValidator(): Promise<Validator> {
  // Every value in a query is a string, so queries alone are coerced.
  loading ??= Promise.all([loadSchemas("rest.json"), loadSchemas("rest.json", true), loadSchemas("webhooks.json")]);
  const [rest, queries, webhooks] = await loading;
  const violations: string[] = [];
  const report = (lines: string[]) => {
    violations.push(...new Set(lines.filter((line) => !EXCEPTIONS.some((pattern) => pattern.test(line)))));
  };
  const isRest = (route: string) => rest.find(`${route} query`) !== undefined;

  return {
    violations,
    checkRequest({ route, method, path, body }, query, reply) {
      if (!route) report([`${method} ${path}: the stand-in has no such route`]);
      if (route === GRAPHQL) report(graphqlMistakes(reply).map((message) => `${GRAPHQL}: ${message}`));
      if (!isRest(route)) return;
      report(queries.mismatches(`${route} query`, Object.fromEntries(query)));
      const key = `${route} body`;
      if (body !== undefined && (rest.find(key) || Object.keys(body ?? {}).length > 0)) {
        report([...rest.mismatches(key, body), ...unknownFields(key, rest.find(key), body)]);
      }
    },
    checkReply(route, { status, body, raw }) {
      if (status === 500) report([`${route} 500: ${JSON.stringify(body)}`]);
      if (!isRest(route) || raw !== undefined) return;
      // GitHub lists only some of the errors that a route gives.
      const key = status < 400 || rest.find(`${route} ${status}`) ? `${route} ${status}` : "basic-error";
      report(
        rest.mismatches(
          key,
          JSON.parse(JSON.stringify(body ?? null, (_, value) => (typeof value === "bigint" ? Number(value) : value))),
        ),
      );
    },
    checkDelivery({ event, action, payload }) {
      report(webhooks.mismatches(`${action ? `${event}.${action}` : event} payload`, payload));
    },
  };
}

/** GitHub ignores a field that it does not know, and its schemas allow one, so a misspelt field would go unnoticed. */
function unknownFields(key: string, schema: Schema | undefined, body: unknown): string[] {
  const { properties } = schema?.else ?? schema ?? {};
  const unknown = properties ? Object.keys(body ?? {}).filter((name) => !(name in properties)) : [];
  return unknown.map((name) => `${key}: /${name} is not a field that GitHub knows`);
}

/** The errors that come from the query itself, and not from the state that it met. */
function graphqlMistakes({ body }: Reply): string[] {
  const { errors = [] } = body as { errors?: { type?: string; message: string }[] };
  const fromState = ["NOT_FOUND", "FORBIDDEN", "UNPROCESSABLE", "VALIDATION", "RATE_LIMITED", "RATE_LIMIT"];
  return errors.filter(({ type = "" }) => !fromState.includes(type)).map(({ message }) => message);
}
