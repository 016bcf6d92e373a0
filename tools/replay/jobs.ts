import { keepsNothing } from "../../src/agent/progress.ts";
import { change } from "../../src/jobs/change/change.ts";
import { type JobContext, JobFault } from "../../src/jobs/context.ts";
import { verify } from "../../src/jobs/verify.ts";
import type { PlannedFile } from "../../src/plan/plan.ts";
import { passed } from "../../src/run/command-result.ts";
import { verifyJob } from "../../src/run/job.ts";
import { shellWord } from "../../src/text/shell-word.ts";
import { modelOf } from "../../test/scripted-model/model-of.ts";
import { call } from "../../test/scripted-model/replies.ts";
import { startScriptedModel } from "../../test/scripted-model/server.ts";
import type { Verdict } from "./report.ts";

/** Each changed file's new text, or null if it is deleted. */
export type Texts = Record<string, string | null>;

/** One commit as a task on its parent. */
export type ReplayTask = { parent: string; files: PlannedFile[]; command: string; suite: string; breaks: string[] };

/** The product's `change` and `verify`, with a scripted model that writes the given files and stands by them. */
export async function startJobs(parts: Pick<JobContext, "clone" | "sandbox" | "settings" | "signal">) {
  let toWrite: Texts = {};
  const server = await startScriptedModel(({ step }) => {
    const writes = Object.entries(toWrite).map(([path, content]) =>
      content === null ? call("run", { command: `rm -- ${shellWord(path)}` }) : call("write_file", { path, content }),
    );
    return [...(step === 0 ? writes : []), call("finish_task", { summary: "Done." })];
  });
  const patches = new Map<string, Buffer>();
  const context = {
    ...parts,
    model: modelOf(server, { contextTokens: 10_000_000 }),
    timeLimitMs: 10 * 60_000,
    progress: keepsNothing,
    spend: async () => {},
    transcribe: async () => {},
    checkpoint: { saved: null, save: async () => {} },
    patches: { save: async (id, patch) => void patches.set(id, patch), load: async (id) => patches.get(id) },
  } as JobContext;

  async function run(task: ReplayTask, texts: Texts): Promise<Verdict & { broken: string[] }> {
    const { parent: commit, files, command, suite } = task;
    const breaks = task.breaks.map((path) => ({ path, text: "Behaviour changes." }));
    toWrite = texts;
    context.base = { branch: "main", commit };
    server.requests.length = 0;
    const changed = await change(
      {
        kind: "change",
        key: "change",
        subject: "T1",
        assignment: { kind: "task", task: { id: "T1", title: "Replay a commit", setup: [] } },
        ...{ commit, files, breaks, commands: [command], planPath: "plans/replay.md", planText: "Replay a commit." },
        ...{ notes: [], memory: [], hint: null, attempt: 1, earlier: [], continues: false },
      },
      context,
    );
    const failed = (why: string) => ({ kind: "failed", why: [why], broken: [] }) as const;
    if (changed.kind !== "changed") return failed("It changes a submodule or a Git LFS file.");
    const flaw = changed.gaveUp ?? changed.findings.find(({ kind }) => /forbidden|unchanged/.test(kind))?.message;
    if (flaw) return failed(flaw);

    const prove = { files, breaks, otherCommands: [suite], oldTestsFrom: null, probes: true };
    const job = verifyJob({ key: "verify", commit, patch: changed.patch, commands: [command], prove });
    const { runs, proof } = await verify(job, context);
    const failure = runs.find((each) => !passed(each));
    if (failure) return failed(`${failure.command} failed: ${failure.output.trim().slice(-300)}`);
    const doubts = [...proof.doubts, ...changed.findings.filter(({ kind }) => kind === "weakened")];
    const broken = doubts.flatMap(({ kind, path }) => (kind === "broken" ? path : []));
    return { kind: doubts.length > 0 ? "held" : "green", why: doubts.map(({ message }) => message), broken };
  }

  return {
    context,
    close: server.close,
    run: (task: ReplayTask, texts: Texts): ReturnType<typeof run> =>
      run(task, texts).catch((error: unknown) => {
        if (!(error instanceof JobFault)) throw error;
        return { kind: "failed", why: [`${error.message} ${error.command?.output.trim().slice(-300)}`], broken: [] };
      }),
  };
}
