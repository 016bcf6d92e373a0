import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { commands } from "../src/run/commands.ts";

const root = join(import.meta.dirname, "..");
const manual = readdirSync(join(root, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const pages = ["README.md", "CONTRIBUTING.md", "test/stand-in/README.md", ...manual];

const read = (path) => readFileSync(join(root, path), "utf8");
const withDescendants = (node) => [node, ...(node.children ?? []).flatMap(withDescendants)];
const nodesOf = (page, type) => withDescendants(fromMarkdown(read(page))).filter((node) => node.type === type);

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  nodesOf(page, "heading").map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  nodesOf(page, "link")
    .filter(({ url }) => !/^[a-z]+:/.test(url))
    .map(({ url }) => {
      const [path, anchor] = url.split("#");
      return { url, target: path ? join(dirname(page), path) : page, anchor };
    });

test.each(pages)("every relative link and anchor in %s resolves", (page) => {
  const resolves = ({ target, anchor }) =>
    existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([]);
});

test("the README links to every page of the manual", () => {
  expect(linksOf("README.md").map(({ target }) => target)).toEqual(expect.arrayContaining(manual));
});

test("the table of commands names every command, and no other", () => {
  const [table] = /^\| Comment \| Effect \|\n(?:\|.*\n)+/m.exec(read("docs/reviewing.md"));
  const named = [...table.matchAll(/`\/plan (\w+)/g)].map(([, verb]) => verb);
  expect(new Set(named)).toEqual(new Set(Object.keys(commands)));
});
