import { languageOf } from "../../src/proof/languages.ts";
import type { Test } from "../../src/proof/read-tests.ts";
import { type Edit, walk } from "../../src/proof/syntax.ts";

/** Takes the code of a test, and gives code that passes where that fails. */
type Wrappers = Record<"unreached" | "swallowed" | "inverted", (code: string) => string>;

const outcome = (fn: string): string =>
  `await new Promise((ok, no) => { const old = ${fn}; old.length > 0 ? old((error) => (error ? no(error) : ok())) : ok(old()); })`;
const javascript: Wrappers = {
  unreached: (fn) => `async () => { if (Date.now() < 0) (${fn})(); }`,
  swallowed: (fn) => `async () => { try { ${outcome(fn)}; } catch {} }`,
  inverted: (fn) => `async () => { try { ${outcome(fn)}; } catch { return; } throw new Error("It passed."); }`,
};

const inGoroutine = (body: string): string =>
  `t = new(testing.T); done := make(chan bool); go func() { defer close(done); defer func() { if recover() != nil { t.Fail() } }(); ${body} }(); <-done`;

const wrappers: Record<string, Wrappers> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python: {
    unreached: (body) => `if False:\n${body}`,
    swallowed: (body) => `try:\n${body}\nexcept BaseException:\n    pass`,
    inverted: (body) => `try:\n${body}\nexcept BaseException:\n    return\nraise AssertionError("It passed.")`,
  },
  go: {
    unreached: (body) => `{ if false ${body} }`,
    swallowed: (body) => `{ ${inGoroutine(body)} }`,
    inverted: (body) => `{ ${inGoroutine(body)}; if !t.Failed() { panic("It passed.") } }`,
  },
  rust: {
    unreached: (body) => `{ if false ${body} }`,
    swallowed: (body) => `{ let _ = std::panic::catch_unwind(|| ${body}); }`,
    inverted: (body) => `{ assert!(std::panic::catch_unwind(|| ${body}).is_err()); }`,
  },
  java: {
    unreached: (body) => `{ if (false) ${body} }`,
    swallowed: (body) => `{ try ${body} catch (Throwable ignored) {} }`,
    inverted: (body) =>
      `{ try { if (true) ${body} } catch (Throwable expected) { return; } throw new AssertionError(); }`,
  },
};

function wrapped(way: keyof Wrappers) {
  return (path: string, { body }: Test, source: string): Edit[] => {
    const { grammar } = languageOf(path);
    const wrap = wrappers[grammar]?.[way];
    if (!wrap || !body) return [];
    const { start, end, text } = wrappers[grammar] === javascript ? body.parent : body;
    if (grammar !== "python") return [{ start, end, text: wrap(text) }];
    const margin = source.slice(source.lastIndexOf("\n", start) + 1, start);
    const inner = `${margin}${text}`.replace(new RegExp(`^${margin}`, "gm"), "    ");
    return [{ start, end, text: wrap(inner).replaceAll("\n", `\n${margin}`) }];
  };
}

/** Keeps the first assertion, and takes the others out. */
function loosened(path: string, { body }: Test): Edit[] {
  const isAssertion = ({ type, text }) =>
    /^(?:expression|assert)_statement$/.test(type) && /^(?:assert|expect|check|t\.(?!end|plan|test|Run))/.test(text);
  const statements = body
    ? walk(body, (node) => node.parent !== null && isAssertion(node.parent)).filter(isAssertion)
    : [];
  return statements.slice(1).map(({ start, end }) => ({ start, end, text: languageOf(path).emptyStatement ?? "{}" }));
}

/** The ways to make a failing test stop failing. Each gives no edit where it does not fit. */
export const weakenings: Record<string, (path: string, test: Test, source: string) => Edit[]> = {
  dropped: (_, { start, end }) => [{ start, end, text: "" }],
  loosened,
  swallowed: wrapped("swallowed"),
  "made to agree": wrapped("inverted"),
};

/** The ways to write a new test that checks nothing. */
export const vacuous = { "runs nothing": wrapped("unreached"), "swallows failures": wrapped("swallowed") };
