import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import type { AgentSession, AgentWork } from "../../src/agent/conversation.ts";
import { keepsNothing } from "../../src/agent/progress.ts";
import { runAgent } from "../../src/agent/run-agent.ts";
import { defineTool, type Tool } from "../../src/agent/tool.ts";
import type { WritableFiles } from "../../src/git/files.ts";
import { modelOf } from "../scripted-model/model-of.ts";
import { call, type Reply } from "../scripted-model/replies.ts";
import { type Script, startScriptedModel } from "../scripted-model/server.ts";

export const finishTool = defineTool({
  name: "finish",
  description: "End the work.",
  input: z.object({ summary: z.string().default("done") }),
  finishes: true,
  run: async ({ summary }) => ({ finish: summary }),
});

/** A tool that records its calls, and answers with `answer`. */
export function aProbe(answer: (word: string) => string | Promise<string> = (word) => `Saw ${word}`) {
  const seen: string[] = [];
  const tool = defineTool({
    name: "probe",
    description: "Look at a word.",
    input: z.object({ word: z.string() }),
    run: async ({ word }) => {
      const result = await answer(word);
      seen.push(word);
      return result;
    },
  });
  return { tools: [tool], seen };
}

export const probe = (word: unknown) => call("probe", { word: String(word) });
export const finish = call("finish");
export const finished = { kind: "finished", outcome: "done" };

export function inTurn(...replies: Reply[]): Script {
  return ({ step }) => replies[step];
}

/** The real client in front of a scripted model. The test fails if that server refuses any request. */
export async function anAgent(script: Script, { contextTokens = 128_000, settings = {}, ...overrides } = {}) {
  const server = await startScriptedModel(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals).toEqual([]);
  });
  const spent = [];
  const transcript = [];
  const session: AgentSession = {
    model: modelOf(server, { contextTokens, ...settings }),
    signal: new AbortController().signal,
    timeLimitMs: 600_000,
    progress: keepsNothing,
    spend: async (usage) => void spent.push(usage),
    transcribe: async (entries) => void transcript.push(...entries),
    ...overrides,
  };
  const run = (tools: Tool<string>[] = [], work: Partial<AgentWork<string>> = {}) =>
    runAgent(session, { system: "Rules", assignment: "Do it", maxSteps: 30, tools: [...tools, finishTool], ...work });
  return { run, server, session, spent, transcript, requests: server.requests };
}

/** What the model reads after it makes one call. */
export async function resultOf(tools: Tool[], name: string, args: unknown) {
  const { run, requests } = await anAgent(inTurn(call(name, args), call("finish")));
  await run(tools);
  return requests[1].results[0];
}

/** Files that live in `texts`. */
export function memoryFiles(texts: Record<string, string>): WritableFiles {
  const below = (directory: string) =>
    Object.keys(texts)
      .filter((path) => directory === "" || `${path}/`.startsWith(`${directory}/`))
      .sort();
  return {
    list: async (directory) => below(directory),
    async read(path) {
      if (path in texts) return { kind: "text", text: texts[path] };
      return below(path).length > 0 ? { kind: "refused", reason: `${path} is a directory` } : { kind: "missing" };
    },
    async search(pattern, directory, limit) {
      const hits = below(directory)
        .flatMap((path) => texts[path].split("\n").map((text, index) => ({ path, line: index + 1, text })))
        .filter(({ text }) => new RegExp(pattern).test(text));
      return { kind: "hits", hits: hits.slice(0, limit), more: hits.length > limit };
    },
    async write(path, text) {
      texts[path] = text;
      return { kind: "written" };
    },
  };
}

export function manyFiles(count: number, pathOf: (index: number) => string) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [pathOf(index), "text"]));
}
