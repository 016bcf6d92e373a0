import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const source = join(import.meta.dirname, "../src");

/** The table in docs/architecture.md is the rule: each folder, and the folders that it may import. */
const allowed = new Map(
  [...readFileSync(join(source, "../docs/architecture.md"), "utf8").matchAll(/^\| `(\w+)\/` \|.*\|(.*)\|$/gm)].map(
    ([, folder, imports]) => [folder, imports.trim() === "all" ? null : (imports.match(/\w+/g) ?? [])],
  ),
);

const imports = readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [
      ...readFileSync(join(source, file), "utf8").matchAll(
        /(?:^|\} |^(?:im|ex)port .*)from "([^"]+)";$|import\("([^"]+)"\)/gm,
      ),
    ].map(([, named, loaded]) => {
      const specifier = named ?? loaded;
      const target = specifier.startsWith(".") ? relative(source, join(source, dirname(file), specifier)) : null;
      return { file, from: file.split(sep)[0], specifier, to: target?.split(sep)[0] };
    }),
  );

const describe = ({ file, specifier }) => `${file} imports ${specifier}`;

test("the table names every folder, and no other", () => {
  expect([...allowed.keys(), "index.ts"].sort()).toEqual(readdirSync(source).sort());
});

test("imports run the way that the table says", () => {
  const between = imports.filter(({ from, to }) => to && to !== from);
  expect(between.length).toBeGreaterThan(100);
  expect(between.filter(({ from, to }) => allowed.get(from)?.includes(to) === false).map(describe)).toEqual([]);
});

test.each([
  [/^(openai|@anthropic-ai)/, ["model"]],
  [/^(probot|@octokit)/, ["github", "web", "cli", "index.ts"]],
  [/^web-tree-sitter/, ["jobs"]],
  [/^(kysely|libsql)/, ["store"]],
  [/^(execa|node:(child_process|fs))/, ["git", "sandbox", "cli", "local", "web", "doctor"]],
])("%s is imported by %s alone", (pattern, folders) => {
  const users = imports.filter(({ specifier }) => pattern.test(specifier));
  expect(users).not.toEqual([]);
  expect(users.filter(({ from }) => !folders.includes(from)).map(describe)).toEqual([]);
});

test("pure folders use nothing of Node's that does I/O", () => {
  const pure = imports.filter(({ from }) =>
    ["run", "plan", "project", "proof", "render", "effects", "text", "config"].includes(from),
  );
  const harmless = /^node:(buffer|crypto|path|querystring|util)$/;
  expect(pure.filter(({ specifier }) => /^node:/.test(specifier) && !harmless.test(specifier)).map(describe)).toEqual(
    [],
  );
});
