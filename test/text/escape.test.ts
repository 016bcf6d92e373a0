import fc from "fast-check";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import { describe, expect, test } from "vitest";
import { keepEnd, keepStart } from "../../src/text/cut.ts";
import { code, fenced, inline } from "../../src/text/escape.ts";
import { prose } from "../../src/text/prose.ts";
import { commitText } from "../../src/text/triggers.ts";

const z = "\u200B";

describe("inline", () => {
  test.each([
    "Add a limit of 100 requests (per key), then retry; it's done!",
    "Rename max_retry_count in src/app.ts:41 and C:\\Users\\me",
    "2 * 3 < 7 && a -> b, items[0] takes ~120 ms",
    "Write to dev@example.com about react@19, see #12",
    "--force is 1.5 times as risky",
    "See https://example.com/a_b?x=1&y=2.",
    "Run `npm i @types/node` and `<b>*x*</b>`",
    "レート制限を追加 👩‍💻",
  ])("an ordinary sentence stays as it is: %s", (text) => {
    expect(inline(text)).toBe(text);
  });

  test.each([
    ["a marker", "<!-- planfirst:status -->", "&lt;!-- planfirst:status -->"],
    ["a marker in code", "`<!-- planfirst:status -->`", `\`<!${z}-- planfirst:status -->\``],
    ["a mention", "ask @acme/core", `ask @${z}acme/core`],
    ["a mention after an address", "a@b.com@acme", `a@b.com@${z}acme`],
    ["a mention as an entity", "&#64;acme", "&amp;#64;acme"],
    ["a closing keyword", "Closes: acme/api#3", `C${z}loses: acme/api#3`],
    ["HTML", "</details><img src=x>", "&lt;/details>&lt;img src=x>"],
    ["an image", "![a](b)", "!\\[a\\](b)"],
    ["a checkbox", "- [x] done", "\\- \\[x\\] done"],
    ["a heading", "a\n# b", "a # b"],
    ["a numbered item", "1. first", "1\\. first"],
    ["an open code span", "a ` b", "a \\` b"],
    ["a cell border", "a | b", "a \\| b"],
    ["a cell border in code", "`a | b`", "<code>a \\| b</code>"],
    ["a last backslash", "a\\", "a\\\\"],
    ["colours and reversed text", "\u001B[31mred\u001B[0m \u202Etxt", "red txt"],
    ["an address that escapes would spoil", "https://example.com/@a/_b", "<https://example.com/@a/_b>"],
    ["an address that would swallow a backtick", "www.example.com/`<b>`", "www.example.com/ `<b>`"],
  ])("%s is only text", (_, text, expected) => {
    expect(inline(text)).toBe(expected);
  });
});

describe("prose", () => {
  test.each([
    "One.\nTwo.\n\nThree with `code` and **bold `x`** and *stress*.",
    "- a\n  - b\n- c\n\n3. d\n4. e",
    "1. Run:\n\n   ```sh\n   echo '<b>' @a | wc\n   ```",
    "> quoted\n>\n> twice",
  ])("paragraphs, lists, quotes and code stay as they are: %j", (text) => {
    expect(prose(text)).toBe(text);
  });

  test.each([
    ["an open fence is closed", "```js\nlet a", "```js\nlet a\n```"],
    ["a heading becomes a bold line", "# Done\n\nAll\n===\n\n---", "**Done**\n\n**All**"],
    ["a checkbox is text", "* [x] tested", "- \\[x\\] tested"],
    ["a suggestion cannot be committed", "```suggestion\nx\n```", "```\nx\n```"],
    ["a link shows its target", "[docs](https://example.com)", "\\[docs\\](https://example.com)"],
    ["a name keeps its underscores", "__init__.py", "\\_\\_init\\_\\_.py"],
    ["a table is text", "a\n:-:", "a\n\\:-:"],
    ["emphasis does not hide a closing keyword", "**Fixes** #1", `**F${z}ixes** #1`],
  ])("%s", (_, text, expected) => {
    expect(prose(text)).toBe(expected);
  });

  test("a flood of emphasis marks is text", () => {
    expect(prose("*a".repeat(2000))).toBe("\\*a".repeat(2000));
  });

  test("nesting of any depth ends as text", () => {
    expect(prose(`${"> ".repeat(500)}<b>`)).toMatch(/^(> ){9}\\> .*&lt;b>$/);
  });
});

test.each([
  ["npm test", "`npm test`"],
  ["`a`", "`` `a` ``"],
  ["a\nb", "`a b`"],
  ["", "` `"],
  ["a || <b>", "<code>a \\|\\| &lt;b></code>"],
])("code shows %j on one line", (text, expected) => {
  expect(code(text)).toBe(expected);
});

test.each([
  ["a\r\nb\n", "diff", "```diff\na\nb\n```"],
  ["```\n# out", undefined, "````\n```\n# out\n````"],
  ["a", "js\n# out", "```\na\n```"],
  ["<!-- a note -->", "html", "```html\n<!-- a note -->\n```"],
])("fenced holds %j", (text, language, expected) => {
  expect(fenced(text, language)).toBe(expected);
});

test("a fence is never longer than GitHub counts", () => {
  expect(fenced("`".repeat(300)).indexOf("\n")).toBeLessThan(255);
});

test.each([
  ["Add a <Limit> to *all* routes (#12)", "Add a <Limit> to *all* routes (#12)"],
  ["Fix the fixture#2 loader", "Fix the fixture#2 loader"],
  ["Fixes #12, resolves GH-4", "Fixes issue #12, resolves issue GH-4"],
  ["closed:acme/api#3", "closed: issue acme/api#3"],
  ["fix https://github.com/acme/api/issues/3", "fix issue https://github.com/acme/api/issues/3"],
  ["Thank `@acme`", `Thank \`@${z}acme\``],
  ["Tidy [skip ci] [CI SKIP] [no ci] [skip actions]", "Tidy (skip ci) (CI SKIP) (no ci) (skip actions)"],
  ["Tidy\n\nPlan-Task: T2", "Tidy Plan-Task: T2"],
  ["skip-checks: true", "skip-checks, true"],
])("commitText makes %j harmless", (text, expected) => {
  expect(commitText(text)).toBe(expected);
});

test("a cut is marked and falls between characters", () => {
  expect([keepStart("aé😀bcd", 9), keepEnd("abc😀éd", 9), keepStart("abc", 3)]).toEqual(["aé…", "…éd", "abc"]);
});

describe("whatever the text", () => {
  const fragments = [
    ..."` `` ``` ~~~ \\ * ** _ ~ | # > < & ! [ ] ( ) : - = @ a acme 1. &#64; &#35;1 &commat; \u200B \u202E \0".split(
      " ",
    ),
    ...["\n", "\n\n", "\r", " ", "    ", "\t", "- ", "> ", "# ", "1. ", "[ ] ", "[a]: b", "![a](b)", "<img src=x>"],
    ...["</details>", "<!--", " planfirst:", "<!-- planfirst:x -->", " fixes ", " Closes: ", "#12", "GH-4", "a/b#3"],
    ...["https://github.com/a/b/issues/1", "www.a.b", "@acme/core"],
  ];
  const texts = fc.array(fc.constantFrom(...fragments), { maxLength: 24, size: "max" }).map((parts) => parts.join(""));
  const always = (check: (text: string) => void) => {
    for (const text of fc.sample(texts, { seed: 7, numRuns: 500 })) {
      expect(() => check(text), JSON.stringify(text)).not.toThrow();
    }
  };
  const nodesIn = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(nodesIn) : [])];
  const closes = /\b(?:fixes|closes):?\s+(?:#\d|GH-\d|a\/b#\d|https:\/\/github.com\/a\/b\/issues\/\d)/i;
  const mentions = /(?<![a-z0-9])@\w/i;
  const allowed = [
    "root",
    "paragraph",
    "text",
    "inlineCode",
    "code",
    "list",
    "listItem",
    "blockquote",
    "emphasis",
    "strong",
  ];

  test.each(Object.entries({ inline, prose, code, fenced }))(
    "%s triggers nothing and stays in its place",
    (_, render) => {
      always((text) => {
        const markdown = render(text);
        const page = fromMarkdown(`${markdown}\n\n## End`);
        expect(page.children.pop()).toMatchObject({ type: "heading", children: [{ value: "End" }] });
        expect(markdown).not.toContain("<!-- planfirst:");
        expect(markdown).not.toMatch(closes);
        expect(textOf(page)).not.toMatch(closes);
        const nodes = nodesIn(page);
        const links = nodes.filter((node) => node.type === "link");
        for (const link of links) expect(textOf(link)).toBe(link.url);
        for (const node of nodes.filter((node) => !links.flatMap(nodesIn).includes(node))) {
          if (node.type === "html") expect(node.value).toMatch(/^<\/?code>$/);
          else expect(allowed).toContain(node.type);
          if (node.type === "text") expect(node.value).not.toMatch(mentions);
          if (node.type === "listItem") expect(markdown.slice(node.position?.start.offset)).not.toMatch(/^\S+ +\[.\]/);
        }
      });
    },
  );

  test.each(Object.entries({ inline, code }))("%s fits a table cell", (_, render) => {
    always((text) => expect(render(text)).not.toMatch(/[\r\n]|(?<!\\)\|/));
  });

  test("inline and code lose nothing that can be seen", () => {
    const seen = (text: string) => text.replace(/[\s`\p{Cf}\p{Cc}]/gu, "");
    const shown = (markdown: string) => seen(textOf(fromMarkdown(markdown), { includeHtml: false }));
    always((text) => expect([shown(inline(text)), shown(code(text))]).toEqual([seen(text), seen(text)]));
  });

  test("commitText is one line that triggers nothing", () => {
    always((text) => {
      for (const trigger of [closes, mentions, /[\r\n]/, /<!-- planfirst:/])
        expect(commitText(text)).not.toMatch(trigger);
    });
  });

  test("a cut fits its limit and keeps whole characters", () => {
    const property = fc.property(fc.string({ unit: "grapheme" }), fc.nat(30), (text, limit) => {
      const [start, end] = [keepStart(text, limit), keepEnd(text, limit)];
      expect(Math.max(Buffer.byteLength(start), Buffer.byteLength(end))).toBeLessThanOrEqual(limit);
      expect(text.startsWith(start.replace(/…$/, "")) && text.endsWith(end.replace(/^…/, ""))).toBe(true);
    });
    fc.assert(property, { seed: 7 });
  });
});
