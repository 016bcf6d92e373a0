import { randomCode } from "./codes.js";
import { problemWith } from "./validate.js";

const notFound = { status: 404, body: { error: "There is no such link." } };

/** Returns a function from `{ method, path, body }` to `{ status, headers, body }`. */
export function createApp({ store, now = () => new Date(), newCode = randomCode }) {
  function create(body) {
    const problem = problemWith(body);
    if (problem) return { status: 400, body: { error: problem } };
    const custom = body.alias !== undefined;
    if (custom && store.find(body.alias)) return { status: 409, body: { error: "That alias is taken." } };
    const code = custom ? body.alias : unusedCode();
    return { status: 201, body: store.add({ code, url: body.url, custom, createdAt: now().toISOString() }) };
  }

  function unusedCode() {
    const code = newCode();
    return store.find(code) ? unusedCode() : code;
  }

  function follow(code) {
    const link = store.find(code);
    if (!link) return notFound;
    store.countVisit(code);
    return { status: 302, headers: { location: link.url } };
  }

  return function handle({ method, path, body }) {
    if (method === "POST" && path === "/api/links") return create(body);
    if (method === "GET" && path === "/api/links") return { status: 200, body: store.all() };
    if (method === "DELETE" && path.startsWith("/api/links/")) {
      return store.remove(path.slice("/api/links/".length)) ? { status: 204 } : notFound;
    }
    return method === "GET" ? follow(path.slice(1)) : notFound;
  };
}
