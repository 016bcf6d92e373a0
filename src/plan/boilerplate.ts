// Some repositories demand a header or a linter's directive in every Markdown file. A comment is hidden on the rendered
// page, so only those are allowed that leave little room for a message, and models are given the plan without them.

import { splitLines } from "./markdown/blocks.ts";

const MAX_COMMENT_CHARACTERS = 2_000;

const directive =
  /^<!--\s*(?:markdownlint-(?:disable|enable)(?:-file|-next-line)?(?: MD\d{3})*|prettier-ignore(?:-start|-end)?|(?:dprint|deno-fmt)-ignore-file|vale (?:on|off)|(?:cspell|spell-checker): ?(?:dis|en)able|lint disable)\s*-->$/;

/** GitHub shows front matter as a table. YAML's comments and tags would not be in it. */
const frontMatterLine = /^\s*(?:[\w-]+:|-)(?: (?![!&*])[^#<]*)?$/;

const licenceId = /^SPDX-License-Identifier: [\w.+-]{1,30}(?: (?:AND|OR|WITH) [\w.+-]{1,30}){0,2}$/;
const copyright =
  /^(?:SPDX-FileCopyrightText:|Copyright|©)(?: (?:Copyright|\([cC]\)|©|\d[\d-]{3,8}(?:present)?,?)){0,12}(?: (?:\p{Lu}[\p{L}.,&-]{0,19}|<[\w.+-]{1,30}@[\w.-]{1,30}>|and|its|the|contributors\.?|affiliates\.?)){1,5}(?: All [Rr]ights [Rr]eserved\.?)?$/u;

/** The words of the Apache, BSD, GNU, MIT and Mozilla notices. */
const licenceWords = new Set(
  `a additional affero agreed agreements along an and any apache applicable as asf at basis be bsd but by can code
  compliance conditions contributor copy copyright details directory distributed either even except express file fitness
  for form found foundation free general gnu governed governing gpl have hope html http https if implied in information is
  it kind language later law lesser license licensed licenses limitations may merchantability mit modify more mozilla mpl
  not notice obtain of on one option or org ownership particular permissions program public published purpose received
  redistribute regarding required root see should software source specific style subject terms that the this to tree
  under unless use useful v version warranties warranty was will with without work writing www you your`.split(/\s+/),
);

function isLicence(comment: string): boolean {
  return comment
    .split("\n")
    .map((line) => line.replace(/^[\s*~#]+/, "").trim())
    .filter((line) => !licenceId.test(line) && !copyright.test(line))
    .every(
      (line) =>
        /^[ -~]*$/.test(line) && (line.toLowerCase().match(/[a-z]+/g) ?? []).every((word) => licenceWords.has(word)),
    );
}

/** The lines with the front matter, licence comment and linters' directives above the title blanked, so each keeps its number. */
export function withoutBoilerplate(lines: readonly string[]): string[] {
  const kept = [...lines];
  const matterEnd = lines[0] === "---" ? lines.indexOf("---", 1) : -1;
  if (matterEnd > 0 && lines.slice(1, matterEnd).every((line) => frontMatterLine.test(line)))
    kept.fill("", 0, matterEnd + 1);

  let owners = 0;
  for (let start = 0; start < kept.length; start++) {
    if (kept[start] === "") continue;
    const end = kept.findIndex((line, index) => index >= start && line.includes("-->"));
    const comment = kept.slice(start, end + 1).join("\n");
    if (!comment.startsWith("<!--") || comment.indexOf("-->") !== comment.length - 3) break;
    if (comment.length > MAX_COMMENT_CHARACTERS) break;
    const text = comment.slice("<!--".length, -"-->".length);
    owners += text.match(/^[ *~#]*(?:SPDX-|Copyright|©)/gim)?.length ?? 0;
    if (owners > 3 || !(directive.test(comment) || isLicence(text))) break;
    kept.fill("", start, end + 1);
  }
  return kept;
}

export function withoutHeader(planText: string): string {
  const lines = splitLines(planText);
  const kept = withoutBoilerplate(lines);
  return kept.every((line, index) => line === lines[index]) ? planText : kept.join("\n").trimStart();
}
