import { readFile } from "node:fs/promises";
import {
  buildSchema,
  type DocumentNode,
  defaultFieldResolver,
  execute,
  type GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  parse as parseDocument,
  validate,
} from "graphql";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Caller } from "../http/auth.ts";
import { parse, Refusal } from "../http/refusal.ts";
import { ok, type Reply } from "../http/route.ts";
import type { Hub } from "../state.ts";
import { TypedError } from "./errors.ts";
import { rootValue } from "./root.ts";

export const GRAPHQL = "POST /graphql";

const Request = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

const KNOWN_ARGUMENTS = new Set("first last after before id input number owner name qualifiedName".split(" "));

const KNOWN_FILTERS = new Set([
  "Repository.object expression",
  "Repository.issues states",
  "Repository.issues labels",
  "PullRequest.reviews states",
  "Issue.timelineItems itemTypes",
  "PullRequest.timelineItems itemTypes",
]);

let schema: Promise<GraphQLSchema> | undefined;

async function loadSchema(): Promise<GraphQLSchema> {
  // The package's entry point would parse the schema a second time, so only its file is read.
  const source = await readFile(
    new URL("../../../node_modules/@octokit/graphql-schema/schema.graphql", import.meta.url),
    "utf8",
  );
  // Descriptions are most of the parsing time. GitHub's ids overflow the 32 bits to which graphql-js holds an `Int`.
  const lean = source.replace(/"""[\s\S]*?"""/g, "").replaceAll("databaseId: Int", "databaseId: Float");
  return buildSchema(lean, { assumeValid: true, noLocation: true });
}

type CheckedQuery = { document?: DocumentNode; errors: readonly GraphQLError[] };

// The app sends the same few queries over and over, and checking one takes longer than answering it.
const queries = new LRUCache<string, CheckedQuery, GraphQLSchema>({
  max: 200,
  memoMethod(query, _, { context }) {
    try {
      const document = parseDocument(query);
      const errors = validate(context, document);
      return errors.length > 0 ? { errors } : { document, errors };
    } catch (syntaxError) {
      return { errors: [syntaxError as GraphQLError] };
    }
  },
});

/** A field or filter that the stand-in lacks is an error, never a null or an unfiltered list that looks like an answer. */
const strictResolver: GraphQLFieldResolver<object, unknown> = (source, args, context, info) => {
  const field = `${info.parentType.name}.${info.fieldName}`;
  if (!(info.fieldName in source)) throw new Error(`The stand-in does not have ${field}.`);
  const unknown = info.fieldNodes[0]?.arguments?.find(
    ({ name }) => !KNOWN_ARGUMENTS.has(name.value) && !KNOWN_FILTERS.has(`${field} ${name.value}`),
  );
  if (unknown) throw new Error(`The stand-in does not have the argument ${unknown.name.value} of ${field}.`);
  return defaultFieldResolver(source, args, context, info);
};

export async function serveGraphql(hub: Hub, caller: Caller, body: unknown): Promise<Reply> {
  if (caller.kind === "anonymous" || caller.kind === "jwt") {
    throw new Refusal(401, "This endpoint requires you to be authenticated.");
  }
  const { query, variables, operationName } = parse(Request, body);
  schema ??= loadSchema();
  const loaded = await schema;
  const { document, errors: mistakes } = queries.memo(query, { context: loaded });
  if (!document) return ok({ errors: mistakes.map(errorJson) });
  const { data, errors } = await execute({
    schema: loaded,
    document,
    variableValues: variables,
    operationName,
    rootValue: rootValue({ hub, caller }, caller.account),
    fieldResolver: strictResolver,
  });
  return ok({ data, errors: errors?.map(errorJson) });
}

function errorJson(error: GraphQLError): object {
  return { type: error.originalError instanceof TypedError ? error.originalError.type : undefined, ...error.toJSON() };
}

export function isMutation(body: unknown): boolean {
  try {
    const { query, operationName } = Request.parse(body);
    return getOperationAST(parseDocument(query), operationName)?.operation === "mutation";
  } catch {
    return false;
  }
}
