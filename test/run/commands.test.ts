import { expect, test } from "vitest";
import { help } from "../../src/render/messages.ts";
import { commands, parseCommand } from "../../src/run/commands.ts";
import { approved } from "./facts.ts";
import { commanded, states } from "./implementing.ts";

test.each([
  ["/plan", { verb: null, text: "" }],
  ["  /PLAN Status\r\n", { verb: "status" }],
  ["/plan stop.", { verb: "stop" }],
  ["<!-- a template -->\n/plan help", { verb: "help" }],
  ["/plan retry", { verb: "retry", targets: [], remark: "" }],
  ["/plan retry t03: use a map\nand sort", { verb: "retry", targets: ["T3"], remark: "use a map\nand sort" }],
  ["/plan skip T2 not needed", { verb: "skip", targets: ["T2"], remark: "not needed" }],
  ["/plan skip T1, t2 and T4: too slow", { verb: "skip", targets: ["T1", "T2", "T4"], remark: "too slow" }],
  ["/plan skip T1 T2 covers it", { verb: "skip", targets: ["T1"], remark: "T2 covers it" }],
  ["/plan skip T1 T3", { verb: "skip", targets: ["T1", "T3"], remark: "" }],
  ["/plan retry T1 T2", { verb: "retry", targets: ["T1", "T2"], remark: "" }],
  ["/plan retry T1 T2: use a map", { verb: "retry", targets: ["T1", "T2"], remark: "use a map" }],
  ["/plan retry T1 T2\r\nUse a map.", { verb: "retry", targets: ["T1", "T2"], remark: "Use a map." }],
  ["/plan skip T1 T3, not T2, covers it", { verb: "skip", targets: ["T1"], remark: "T3, not T2, covers it" }],
  ["/plan skip T1, T2, and T3 not needed", { verb: "skip", targets: ["T1", "T2", "T3"], remark: "not needed" }],
  ["/plan accept T1 Verification.", { verb: "accept", targets: ["T1", "Verification"], remark: "" }],
  ["/plan retry T1 t2.js has the helper", { verb: "retry", targets: ["T1"], remark: "t2.js has the helper" }],
  ["/plan accept verification", { verb: "accept", targets: ["Verification"] }],
])("%j is a command", (body, command) => {
  expect(parseCommand(body)).toMatchObject(command);
});

test.each([
  "stop using Redis",
  "skip the cache",
  "accept nulls too",
  "status codes matter",
  "retrying is wrong",
  "stop T1",
  "constructor",
])("/plan %s is feedback", (text) => {
  expect(parseCommand(`/plan ${text}`)).toMatchObject({ verb: null, text });
});

const mail = "On Tue, 5 May 2026 at 09:15, planfirst[bot] <\n***@***.***> wrote:\n\n> Blocked.\n>\n> /plan quit\n>";

test.each([
  "/planet",
  "Try /plan stop",
  "> /plan quit",
  "> > @planfirst stop\n\nShould we?",
  "`/plan quit` would end it.",
  "Either of\n`/plan quit`\n`/plan stop`",
  "> You could say\n/plan quit",
  "Fine.\n\nOn 5 Jan 2026, at 9:15, Ada ***@***.***> wrote:\n\n/plan quit",
  "```\n/plan quit\n```",
  "Like this:\n\n    /plan quit",
  "<blockquote>\n/plan quit\n</blockquote>",
  "<!-- /plan quit -->",
  "See `@planfirst`, @planfirst-other, @planfirst/core or me@planfirst.example.",
  `Thanks!\n\n${mail}`,
  "Agreed.\n\n________________________________\nFrom: Ada\nSent: Tuesday\n\n/plan quit",
])("%j is talk", (body) => {
  expect(parseCommand(body, "acme-plans")).toBeNull();
});

test.each([
  ["above a quoted mail", `/plan stop\r\n\r\n${mail}`],
  ["below a quoted mail", `${mail}\n\n/plan stop`],
  ["above a phone's signature", "/plan stop\nSent from my iPhone"],
  ["above an unquoted mail", "/plan stop\n-----Original Message-----\nFrom: Ada\n\n/plan quit"],
  ["between a greeting and a name", "Hi,\n\n/plan stop\n\nThanks,\nAda"],
  ["straight above thanks", "/plan stop\nThanks,\nAda"],
  ["as code after a mention", "@planfirst `/plan stop`"],
  ["after Quote reply", "> Writing, attempt 1 of 3\n\n/plan stop"],
  ["copied as code", "`/plan stop`"],
  ["in bold", "**/plan stop**"],
  ["with a phone's capital and space", "/Plan\u00A0stop."],
  ["as a mention", "@planfirst stop"],
  ["as a mention of the App's own name", "@Acme-Plans[bot], /plan stop"],
])("a command is understood %s", (_, body) => {
  expect(parseCommand(body, "acme-plans")).toMatchObject({ verb: "stop", remark: "" });
});

test("a hint ends where the mail that it answers begins", () => {
  expect(parseCommand(`/plan retry T1 use a map\n\n${mail}\n\nAda`)).toMatchObject({
    targets: ["T1"],
    remark: "use a map",
  });
});

test.each([
  ["@planfirst can you plan this?", "can you plan this?"],
  ["Looks odd. @planfirst stop", "Looks odd. @planfirst stop"],
  ["Hi\n/plan mend a.ts:12:34, which says:\n> boom", "Hi\nmend a.ts:12:34, which says:\n> boom"],
  ["/plan mend\nsrc/a.ts:12:34 gives:\n> boom", "mend\nsrc/a.ts:12:34 gives:\n> boom"],
  ["Why <code>?\n\n/plan change it", "Why <code>?\n\nchange it"],
  ["> a line\n\n/plan why this?", "> a line\n\nwhy this?"],
  ["/plan use this:\n\n> a line\n\n```js\ncode\n```", "use this:\n\n> a line\n\n```js\ncode\n```"],
])("%j is feedback, with all of its words", (body, text) => {
  expect(parseCommand(body)).toMatchObject({ verb: null, text });
});

const answersTo = (facts) => facts.inbox.notices.map(({ says }) => says).filter(({ kind }) => kind !== "received");

test("tasks that only spaces separate are all skipped, with no reason", () => {
  const facts = commanded(approved(), "/plan skip T1 T2");
  expect(states(facts)).toMatchObject({ T1: "skipped", T2: "skipped" });
  expect([facts.run.intent.choices.map(({ reason }) => reason), answersTo(facts)]).toEqual([["", ""], []]);
});

test("a task that may have been meant, but begins the remark, is left alone and the person is told", () => {
  const facts = commanded(approved(), "/plan skip T1 T2 covers it");
  expect(states(facts)).toMatchObject({ T1: "skipped", T2: "running" });
  expect(answersTo(facts)).toEqual([{ kind: "step-in-remark", verb: "skip", targets: ["T1"], step: "T2" }]);
});

test.each(Object.keys(commands))("/plan %s is understood, and in the help", (verb) => {
  expect([parseCommand(`/plan ${verb}`).verb, help()]).toEqual([verb, expect.stringContaining(`\`/plan ${verb}`)]);
});
