import type { Call, Reply } from "./route.ts";

const DEFAULT_PAGE_SIZE = 30;
export const MAX_PAGE_SIZE = 100;

export function pageOf<T>(call: Call, all: T[]): { items: T[]; headers: Record<string, string> } {
  const positive = (name: string) => Math.max(0, Number.parseInt(call.query(name) ?? "", 10)) || undefined;
  const size = Math.min(positive("per_page") ?? DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const page = positive("page") ?? 1;
  const last = Math.ceil(all.length / size);
  const pages = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(pages).map(([rel, number]) => {
    const url = new URL(call.url);
    url.searchParams.set("page", String(number));
    return `<${url}>; rel="${rel}"`;
  });
  return { items: all.slice((page - 1) * size, page * size), headers: links.length ? { link: links.join(", ") } : {} };
}

export function paged<T>(call: Call, all: T[], render: (item: T) => unknown): Reply {
  const { items, headers } = pageOf(call, all);
  return { status: 200, body: items.map(render), headers };
}

/** For the lists that GitHub wraps in an object with a `total_count`. */
export function counted<T>(call: Call, key: string, all: T[], render: (item: T) => unknown): Reply {
  const page = paged(call, all, render);
  return { ...page, body: { total_count: all.length, [key]: page.body } };
}

/** Applies the `since`, `sort` and `direction` parameters to items that come oldest first. */
export function arranged<T extends { updatedAt: string }>(call: Call, all: T[], direction: "asc" | "desc"): T[] {
  const since = Date.parse(call.query("since") ?? "") || 0;
  const items = all.filter(({ updatedAt }) => Date.parse(updatedAt) >= since);
  if (call.query("sort") === "updated") items.sort((a, b) => a.updatedAt.localeCompare(b.updatedAt));
  return (call.query("direction") ?? direction) === "desc" ? items.reverse() : items;
}
