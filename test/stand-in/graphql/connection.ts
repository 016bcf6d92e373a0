import type { GraphQLResolveInfo } from "graphql";
import { MAX_PAGE_SIZE } from "../http/paging.ts";
import { TypedError } from "./errors.ts";

type Paging = { first?: number | null; last?: number | null; after?: string | null; before?: string | null };
type Resolver = (paging: Paging, context: unknown, info: GraphQLResolveInfo) => object;

const cursorOf = (id: number): string => Buffer.from(`cursor:${id}`).toString("base64");

function idIn(cursor: string): number {
  const [, id] = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!id) throw new TypedError("INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(id);
}

/** Pages by id, so that a cursor outlives the item that it points at. */
export function connection<T extends { id: number }>(items: T[], toNode: (item: T) => object): Resolver {
  return ({ first, last, after, before }, _, { fieldName, fieldNodes }) => {
    const size = first ?? last;
    if (size && size > MAX_PAGE_SIZE) {
      const message = `Requesting ${size} records on the \`${fieldName}\` connection exceeds the limit of ${MAX_PAGE_SIZE} records.`;
      throw new TypedError("EXCESSIVE_PAGINATION", message);
    }
    const onlyCounts = fieldNodes
      .flatMap(({ selectionSet }) => selectionSet?.selections ?? [])
      .every((selection) => selection.kind === "Field" && selection.name.value === "totalCount");
    if (typeof size !== "number" && !onlyCounts) {
      const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${fieldName}\` connection.`;
      throw new TypedError("MISSING_PAGINATION_BOUNDARIES", message);
    }

    const all = items.toSorted((a, b) => a.id - b.id);
    const range = all.filter(({ id }) => (!after || id > idIn(after)) && (!before || id < idIn(before)));
    const page = last ? range.slice(-last) : range.slice(0, first ?? 0);
    const [start, end] = [page[0], page.at(-1)];
    return {
      totalCount: all.length,
      nodes: () => page.map(toNode),
      edges: () => page.map((item) => ({ cursor: cursorOf(item.id), node: toNode(item) })),
      pageInfo: {
        hasPreviousPage: start !== undefined && start !== all[0],
        hasNextPage: end !== undefined && end !== all.at(-1),
        startCursor: start ? cursorOf(start.id) : null,
        endCursor: end ? cursorOf(end.id) : null,
      },
    };
  };
}

/** A connection whose items depend on its arguments. */
export function filtered<Filter>(select: (filter: Filter) => Resolver): Resolver {
  return (args, context, info) => select(args as Filter)(args, context, info);
}
