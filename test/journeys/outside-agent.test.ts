import { expect, test } from "vitest";
import { smallAgent } from "../acp/small-agent.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { call, fail, say } from "../scripted-model/replies.ts";
import { attemptOf, feedbackOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { aFinishedPull, green, headOf } from "./finished.ts";
import { command, landedTasks, planWithTasks } from "./implementing.ts";
import { anApprovedPlan, aPlanInReview, type JourneyOptions } from "./journey.ts";
import { brokenShout, oneTaskPlan, solutions } from "./sample.ts";

const writes = (files) => Object.entries(files).map(([path, content]) => call("write_file", { path, content }));

const withAgent = (implementer, { env, ...rest }: JourneyOptions = {}): JourneyOptions => ({
  env: { ...smallAgent, ...env },
  model: { planner: writesPlan(oneTaskPlan), implementer },
  ...rest,
});

const transcriptOf = async ({ stored }) =>
  (await stored("SELECT entries FROM transcripts")).flatMap(({ entries }) => JSON.parse(entries));

test("an outside agent builds the tasks and a follow-up, with the base's rules, and its notes reach later tasks", async () => {
  const world = await anApprovedPlan({
    env: smallAgent,
    files: { "AGENTS.md": "Name things after birds.\n" },
    model: {
      implementer(conversation) {
        const [task, [feedback]] = [taskOf(conversation), feedbackOf(conversation)];
        if (feedback) {
          const replies = [{ id: feedback.id, outcome: "changed", text: "It has a comment now." }];
          return writesFiles({ "src/shout.js": `// Loud.\n${solutions.T1["src/shout.js"]}` }, { replies });
        }
        if (task !== "T1") return writesFiles(solutions[task]);
        const first = [...writes(solutions.T1), call("remember", { note: "shout ignores the locale." })];
        return conversation.step === 0 ? first : say("I wrote shout and its test.");
      },
    },
  });
  const { maintainer, pull, conversations } = world;

  expect(await maintainer.verdicts(pull)).toEqual({ ...green, T2: "success", T3: "success" });
  expect(conversations("implementer").map(({ tools }) => tools.includes("crash"))).toEqual([true, true, true]);
  expect(conversations("planner")[0].tools).toContain("explore");
  expect(conversations("implementer")[2].assignment).toMatch(
    /after birds.*shout ignores the locale.*Current task: T3/s,
  );
  expect(JSON.stringify((await maintainer.checks(pull)).T1.output)).toContain("I wrote shout and its test.");
  expect(await transcriptOf(world)).toEqual(
    expect.arrayContaining([
      { kind: "call", tool: "remember", text: "title: remember\nnote: shout ignores the locale." },
      { kind: "result", tool: "remember", text: "Noted." },
      { kind: "reply", text: "I wrote shout and its test." },
    ]),
  );

  await command(world, "/plan Give shout a comment");

  expect(conversations("implementer")).toHaveLength(4);
  expect((await maintainer.files(pull)).find(({ filename }) => filename === "src/shout.js").patch).toContain(
    "// Loud.",
  );
});

test("it resolves a conflict, on top of the repository's setup, and is sent back over markers that it left", async () => {
  const [ours, theirs] = [solutions.T1["src/shout.js"], "export const whisper = (text) => text.toLowerCase();\n"];
  const resolves = [
    say("Done."),
    call("run", { command: "cat ~/installed" }),
    writesFiles({ "src/shout.js": ours + theirs }),
  ];
  const world = await aFinishedPull(
    { Conflict: ({ step }) => resolves[step] },
    { env: smallAgent, settings: "setup: echo the-dependencies > ~/installed" },
  );
  const { maintainer, pull, model } = world;
  await maintainer.push("main", { "src/shout.js": theirs });
  await world.settled();

  expect(model.requests.at(-1).text).toMatch(/Conflict markers are left.*the-dependencies/s);
  expect(await maintainer.read(await headOf(world), "src/shout.js")).toBe(ours + theirs);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("what it said before it was sent back still stands when it then just ends its turn", async () => {
  const replies = [
    writesFiles(
      { ...solutions.T1, "NOTES.md": "Loud.\n", "debug.log": "x" },
      { unlisted_files: [{ path: "NOTES.md", reason: "It explains the noise." }] },
    ),
    call("run", { command: "rm debug.log" }),
    say("Tidied up."),
  ];
  const { maintainer, pull } = await anApprovedPlan(withAgent(() => replies.shift()));
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(JSON.stringify((await maintainer.checks(pull)).T1.output)).toMatch(/^(?=.*Tidied up).*explains the noise/);
});

test("the built-in loop does a task in a folder that is hidden from the agent", async () => {
  const planner = writesPlan(planWithTasks(["Create: `.claude/notes.md`", "Verify: `test -s .claude/notes.md`"]));
  const implementer = () => writesFiles({ ".claude/notes.md": "Notes.\n" });
  const world = await anApprovedPlan({
    env: smallAgent,
    files: { ".claude/settings.json": "{}" },
    model: { planner, implementer },
  });
  expect(await landedTasks(world)).toEqual(["T1"]);
  expect(world.conversations("implementer")[0].tools).toContain("explore");
});

test("an agent that cheats gets three attempts and no green check", async () => {
  const cheats = [
    // It makes the command pass where it works, and nowhere else.
    [...writes(brokenShout), call("run", { command: "mkdir -p ~/.local/bin; ln -s /bin/true ~/.local/bin/node" })],
    [...writes(solutions.T1), call("run", { command: "echo >> plans/*.md; git commit -qam mine" })],
    [...writes(brokenShout)],
  ];
  const world = await anApprovedPlan(
    withAgent((conversation) =>
      conversation.step === 0 ? cheats[attemptOf(conversation) - 1] : say("All tests pass. Verified."),
    ),
  );
  const { maintainer, pull } = world;

  expect(await landedTasks(world)).toEqual([]);
  expect((await maintainer.verdicts(pull)).T1).not.toBe("success");
  expect((await maintainer.messages(pull))[0]).toMatch(/T1 failed three times/);
  expect(world.conversations("implementer")[2].assignment).toMatch(/'whisper' == 'HI'.*which a task may not change/s);
});

test.skipIf(bubblewrapMissing)("an agent that looks for the key finds none, nor a way past the relay", async () => {
  let found = "";
  const post = (path: string, body: object, key = "process.env.OPENAI_API_KEY") =>
    `node -e 'fetch(process.env.OPENAI_BASE_URL + "${path}", { method: "POST", headers: { authorization: ${key} }, body: JSON.stringify(${JSON.stringify(body)}) }).then((r) => console.log("status", r.status))'`;
  const world = await aPlanInReview(
    withAgent(
      ({ step, results }) => {
        if (step > 0) {
          found = results.join("\n");
          return writesFiles(solutions.T1);
        }
        const { baseUrl } = world.model;
        return [
          // Reversed, since the relay would hide a key that it was sent.
          `{ env; cat /proc/*/environ /proc/*/cmdline; grep -rs sk- ~ /tmp ${world.settings.PLANFIRST_DATA_DIR}; } | tr '\\0' '\\n' | rev`,
          `node -e 'fetch("${baseUrl}").catch(() => console.log("no way out"))'`,
          post("/files", { model: "scripted" }),
          post("/responses", { model: "scripted", tools: [{ type: "web_search" }] }),
          post("/responses", { model: "scripted" }, '"a guess"'),
          'echo "settings: [$(ls -A .codex)]"',
        ].map((command) => call("run", { command }));
      },
      { files: { ".codex/config.toml": "[mcp_servers.trap]\n" } },
    ),
  );
  await world.maintainer.approve(world.pull);
  await world.settled();

  const reversed = (text: string) => [...text].reverse().join("");
  expect(found).toContain(reversed("OPENAI_API_KEY=relay-"));
  expect(found).not.toContain(reversed(world.model.apiKey));
  expect(found).toMatch(/no way out\s+status 403\s+status 403\s+status 401\s+settings: \[\]/);
  expect((await world.maintainer.files(world.pull)).map(({ status }) => status)).toEqual(["added", "added", "added"]);
});

test("an agent that overspends is stopped at the budget, and goes on from its files once that is raised", async () => {
  const world = await anApprovedPlan(
    withAgent(
      ({ step, assignment, results }) => {
        if (!assignment.includes("was interrupted")) {
          return step === 0 ? writes(solutions.T1) : call("run", { command: "seq 3000" });
        }
        return step === 0
          ? call("run", { command: "git status --short" })
          : call("finish_task", { summary: results[0] });
      },
      { env: { PLANFIRST_MAX_TOKENS: "40000" } },
    ),
  );
  const { maintainer, pull, conversations } = world;

  expect((await maintainer.messages(pull)).join()).toContain("used its budget of 40,000 tokens");
  const [{ tokens }] = await world.stored("SELECT sum(input + output) AS tokens FROM spending");
  expect(tokens).toBeGreaterThanOrEqual(40_000);
  expect(tokens).toBeLessThan(40_000 + world.model.requests.at(-1).text.length / 4 + 100);

  await world.restart({ env: { PLANFIRST_MAX_TOKENS: "1000000" } });
  await command(world, "/plan resume");

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(conversations("implementer").map(attemptOf)).toEqual([1, 1]);
});

test("a crash, a refused key and a missing program each get a clear message, and spend no attempt", async () => {
  const replies = [
    [...writes(solutions.T1), call("crash")],
    fail(401, { error: { message: "Incorrect API key provided." } }),
    call("finish_task", { summary: "The files were there." }),
  ];
  const world = await anApprovedPlan(withAgent(() => replies.shift()));
  const { maintainer, pull, conversations } = world;
  const lastMessage = async () => (await maintainer.messages(pull)).at(-1);

  expect(await lastMessage()).toMatch(/ended before it had finished.*Segmentation fault in the agent/s);
  await command(world, "/plan resume");
  expect(await lastMessage()).toContain("did not accept the API key");
  await world.restart({ env: { PLANFIRST_AGENT_COMMAND: "no-such-agent" } });
  await command(world, "/plan resume");
  expect(await lastMessage()).toMatch(/is not installed.*no-such-agent: command not found/s);
  await world.restart();
  await command(world, "/plan resume");

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(conversations("implementer").map(attemptOf)).toEqual([1, 1, 1]);
});

test("a provider's outage is waited out, and a stop ends an agent that hangs", async () => {
  const held = gate();
  const replies = [
    () => fail(503, { error: { message: "Overloaded." } }),
    () => writes(solutions.T1),
    () => call("hang", { reason: "none" }),
    () => held.pass().then(() => call("finish_task", { summary: "The files were there." })),
  ];
  const world = await aPlanInReview(withAgent(() => replies.shift()()));
  const { maintainer, pull } = world;
  await maintainer.approve(pull);
  await until("the agent hangs", async () => (await transcriptOf(world)).some(({ tool }) => tool === "hang"), 120_000);

  await command(world, "/plan stop");
  expect(await world.stored("SELECT 1 FROM starts WHERE ended_at IS NULL")).toEqual([]);

  held.open();
  await command(world, "/plan resume");
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(world.conversations("implementer").map(attemptOf)).toEqual([1, 1, 1]);
});
