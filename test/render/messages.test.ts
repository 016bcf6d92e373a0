import { expect, test } from "vitest";
import { effectsFor } from "../../src/effects/effects-for.ts";
import { withBlock } from "../../src/render/description.ts";
import { view } from "../../src/render/view.ts";
import { assessed } from "../run/facts.ts";
import { scenes } from "./scenes.ts";

/** Everything that the app would post in a scene, as one Markdown page. */
function posts(facts) {
  const { snapshot } = facts;
  const situation = facts.run ? assessed(facts) : null;
  const { first, last } = effectsFor(facts, snapshot, situation);
  const shown = situation && view(situation);
  const place = (on) => (on === facts.ref.number ? "issue" : "pull request");

  const parts = [
    ...[...first, ...last].flatMap((effect) => {
      if (effect.kind === "comment") return [[`comment on the ${place(effect.on)}`, effect.body]];
      if (effect.kind === "reply") return [["reply in a thread", effect.body]];
      if (effect.kind === "dismiss") return [["dismissal", effect.message]];
      if (effect.kind === "suggest")
        return [["review", [effect, ...effect.comments].map(({ body }) => body).join("\n\n")]];
      return [];
    }),
    ...(shown?.texts ?? []).map((text) =>
      text.kind === "comment" ? [`status on the ${place(text.on)}`, text.body] : ["description", text.body],
    ),
    ...(shown?.checks ?? []).map(({ name, state, title, summary, buttons }) => [
      `check "${name}": ${[state, title, ...buttons.map(({ label }) => `[${label}]`)].join(" · ")}`,
      // The whole's summary is the status again, and a waiting check has nothing to say.
      name === "planfirst" || state === "queued" || state === "cancelled" ? "" : summary,
    ]),
  ];
  const pages = parts.map(([heading, text]) =>
    `# ▸ ${heading}\n\n${text.replace(/<!-- planfirst:\w+ -->/g, "").trim()}`.trim(),
  );
  return `${pages.join("\n\n")}\n`;
}

test.each(Object.keys(scenes))("what the app posts: %s", async (name) => {
  await expect(posts(scenes[name]())).toMatchFileSnapshot(`messages/${name}.md`);
});

test("the description keeps what people wrote around the app's block, and what they ticked", () => {
  const first = withBlock("Their intro.", "- [ ] Try it.\n- [ ] Ship it.");
  const edited = `${first.replace("[ ] Try", "[x] Try")}\n\nTheir outro.`.replaceAll("\n", "\r\n");

  expect(withBlock(edited, "- [ ] Try it.\n- [ ] Ship it.")).toBe(edited);
  expect(withBlock(edited, "News.\n- [ ] Try it.")).toMatch(
    /^Their intro\.\r\n.*News\.\n- \[x\] Try it\..*\r\nTheir outro\.$/s,
  );
});

test("a description that lost a marker loses no text, and settles at once", () => {
  const damaged = withBlock("", "Old.").replace(/<!-- planfirst:end -->/, "Their note.");
  const mended = withBlock(damaged, "New.");

  expect(mended).toMatch(/Old\..*Their note\..*New\./s);
  expect(withBlock(mended, "New.")).toBe(mended);
});
