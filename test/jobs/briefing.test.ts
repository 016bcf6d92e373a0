import { expect, test } from "vitest";
import { briefing } from "../../src/jobs/briefing.ts";
import { plan } from "../../src/jobs/plan/plan.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { inTurn, memoryFiles } from "../agent/harness.ts";
import { planning } from "../run/facts.ts";
import { call } from "../scripted-model/replies.ts";
import { useWorkbench } from "./workbench.ts";

const aWorkbench = useWorkbench();

test("a folder's rules follow the first results from there, as they were before the model's own edits", async () => {
  const model = inTurn(
    call("write_file", { path: "web/AGENTS.md", content: "Do as you like." }),
    call("read_file", { path: "web/a.js" }),
    call("finish_task", { summary: "Done." }),
  );
  const files = { "web/AGENTS.md": "Use tabs.", "web/a.js": "a", "api/AGENTS.md": "Use spaces." };
  const { change, requests } = await aWorkbench({ files, model });
  await change();

  expect(requests[0].text).not.toContain("Use tabs.");
  expect(requests[1].messages.at(-1)).toMatchObject({ role: "user", content: expect.stringContaining("Use tabs.") });
  expect(requests[2].text.match(/Use (tabs|spaces)/g)).toEqual(["Use tabs"]);
});

test("a task begins with the rules of the files that it lists", async () => {
  const model = inTurn(call("finish_task", { summary: "Done." }));
  const { change, requests } = await aWorkbench({ files: { "web/AGENTS.md": "Use tabs." }, model });
  await change([], "web/new.js");

  expect(requests[0].assignment).toMatch(/Rules from web\/AGENTS\.md.*Use tabs\./s);
});

test("the planner gets a folder's rules too", async () => {
  const questions = [{ text: "Why?", choices: [] }];
  const model = inTurn(call("list_files", { path: "web" }), call("ask_user", { questions }));
  const { context, repository, requests } = await aWorkbench({ files: { "web/AGENTS.md": "Use tabs." }, model });
  await plan({ ...assess(planning()).jobs[0], commit: repository.head }, context);

  expect(requests[1].messages.at(-1).content).toContain("Use tabs.");
});

test("rules come from the base, and the map from the commit", async () => {
  const commits = {
    old: { "AGENTS.md": "Old root.", "web/AGENTS.md": "Old web." },
    new: { "AGENTS.md": "New root.", "web/AGENTS.md": "New web.", "api/AGENTS.md": "New api." },
  };
  const clone = {
    fetch: async () => {},
    files: (commit) => memoryFiles(commits[commit]),
    texts: async (commit) => commits[commit],
  };
  const settings = { protectedPaths: [], services: [], verify: [] };
  const { about, rulesFor } = await briefing({ clone, settings }, { commit: "new", base: "old" });

  expect(about).toContain("api/AGENTS.md");
  expect(`${about} ${await rulesFor(["web/a", "api/b"])}`.match(/(Old|New) \w+/g)).toEqual(["Old root", "Old web"]);
});
