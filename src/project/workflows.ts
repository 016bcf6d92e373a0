// Reads GitHub Actions workflows as a pull request would run them on Linux.

import { posix } from "node:path";
import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { z } from "zod";
import { type ProjectFiles, readAs } from "./files.ts";

const MAX_MATRIX_ROWS = 256;
const MAX_STEPS = 100;

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const variables = z.record(z.string(), scalar.catch("")).catch({});
const runDefaults = z.object({ "working-directory": z.string().optional(), shell: z.string().optional() });
const defaults = z.object({ run: runDefaults }).optional().catch(undefined);
const row = z.record(z.string(), z.unknown());

type Step = z.infer<typeof stepSchema>;
const stepSchema = runDefaults.extend({
  name: z.string().catch(""),
  run: scalar.optional(),
  uses: z.string().optional(),
  if: scalar.optional(),
  with: variables,
  env: variables,
});

const serviceSchema = z.object({ image: z.string(), env: variables, ports: scalar.array().catch([]) });
export type CiService = z.infer<typeof serviceSchema>;

const jobSchema = z.object({
  "runs-on": z.unknown(),
  strategy: z.object({ matrix: row }).optional().catch(undefined),
  services: z.record(z.string(), serviceSchema).catch({}),
  steps: stepSchema.array(),
  env: variables,
  defaults,
});

const workflowSchema = z.object({
  on: z.unknown(),
  jobs: z.record(z.string(), jobSchema.nullable().catch(null)),
  env: variables,
  defaults,
});

const actionSchema = z.object({
  inputs: z.record(z.string(), z.object({ default: scalar.catch("") })).catch({}),
  runs: z.object({ steps: stepSchema.array() }),
});

/** A step with its expressions filled in. A script is not `usable` if it needs a secret or another step's output. */
export type CiStep =
  | { kind: "run"; name: string; script: string; usable: boolean; folder: string; env: Record<string, string> }
  | { kind: "uses"; action: string; inputs: Record<string, string> };

/** `variants` has the steps for each row of the matrix that runs on Linux. */
export type CiJob = { path: string; id: string; onChanges: boolean; services: CiService[]; variants: CiStep[][] };

export function isCiFile(path: string): boolean {
  return /^\.github\/(?:workflows\/[^/]+|.+\/action)\.ya?ml$/.test(path);
}

export function readJobs(files: ProjectFiles): CiJob[] {
  return Object.entries(files.texts).flatMap(([path, text]) => {
    const workflow = path.startsWith(".github/workflows/") ? readAs("yaml", workflowSchema, text) : undefined;
    const onChanges = /"(?:push|pull_request|merge_group|workflow_call)"/.test(JSON.stringify(workflow?.on ?? ""));
    return Object.entries(workflow?.jobs ?? {}).flatMap(([id, job]) => {
      if (!job) return [];
      const variants = rowsOf(job.strategy?.matrix ?? {}).flatMap((matrix) => {
        const known = { matrix, runner: { os: "Linux", arch: "X64" }, inputs: {}, env: {} };
        const system = fill([job["runs-on"]].flat().join(), known) ?? "";
        if (/windows|macos/i.test(system)) return [];
        const env = fillAll({ ...workflow?.env, ...job.env }, known);
        const steps = job.steps.map((step) => ({ ...workflow?.defaults?.run, ...job.defaults?.run, ...step }));
        return [resolve(steps, { ...known, env }, files)];
      });
      return { path, id, onChanges, services: Object.values(job.services), variants };
    });
  });
}

type Row = Record<string, unknown>;
type Contexts = { env: Record<string, string> } & Row;

function rowsOf({ include, exclude, ...axes }: Row): Row[] {
  const listed = (given: unknown): Row[] => row.array().catch([]).parse(given).slice(0, MAX_MATRIX_ROWS);
  const agrees = (a: Row, b: Row, names: string[]): boolean =>
    names.every((name) => JSON.stringify(a[name]) === JSON.stringify(b[name]));
  const names = Object.keys(axes).filter((name) => Array.isArray(axes[name]));
  let rows: Row[] = names.length > 0 ? [{}] : [];
  for (const name of names) {
    const values = [axes[name]].flat();
    rows = rows.flatMap((each) => values.map((value) => ({ ...each, [name]: value }))).slice(0, MAX_MATRIX_ROWS);
  }
  rows = rows.filter((each) => !listed(exclude).some((other) => agrees(each, other, Object.keys(other))));

  const added = listed(include).filter((extra) => {
    const shared = names.filter((name) => name in extra);
    const extended = rows.filter((each) => agrees(each, extra, shared));
    for (const each of extended) Object.assign(each, extra);
    return extended.length === 0;
  });
  return rows.length + added.length > 0 ? [...rows, ...added] : [{}];
}

function resolve(steps: Step[], contexts: Contexts, files: ProjectFiles, depth = 0): CiStep[] {
  return steps.slice(0, MAX_STEPS).flatMap((step): CiStep[] => {
    if (step.if !== undefined && !holds(step.if, contexts)) return [];
    const env = { ...contexts.env, ...fillAll(step.env, contexts) };
    const inputs = fillAll(step.with, { ...contexts, env });
    if (step.uses?.startsWith("./")) {
      const [text] = ["yml", "yaml"].flatMap((end) => files.texts[posix.join(step.uses ?? "", `action.${end}`)] ?? []);
      const action = depth === 0 ? readAs("yaml", actionSchema, text ?? "") : undefined;
      const usual = Object.entries(action?.inputs ?? {}).map(([name, input]) => [name, input.default]);
      const inner = { ...contexts, env, inputs: { ...fillAll(Object.fromEntries(usual), contexts), ...inputs } };
      return resolve(action?.runs.steps ?? [], inner, files, depth + 1);
    }
    if (step.uses) return [{ kind: "uses", action: step.uses.replace(/@.*/, "").toLowerCase(), inputs }];

    const root = /\$\{\{\s*github\.workspace\s*\}\}/g;
    const written = (step.run ?? "").replace(root, "$GITHUB_WORKSPACE");
    const [script, folder, shell] = [
      written,
      step["working-directory"]?.replace(root, ".") ?? ".",
      step.shell ?? "bash",
    ].map((text) => fill(text, { ...contexts, env }));
    const needsSecret = /\bsecrets\b|github\.token/.test(JSON.stringify(step.env));
    const usable = script !== undefined && folder !== undefined && !needsSecret && /^(?:ba)?sh\b/.test(shell ?? "");
    const readable = script ?? written.replace(/\$\{\{.*?\}\}/gs, "unknown");
    return [{ kind: "run", name: step.name, script: readable, usable, folder: posix.join(folder ?? ".", "."), env }];
  });
}

/** Other steps and jobs count as having no output, so an install that depends on a cache's miss is run. */
function holds(condition: string, contexts: Row): boolean {
  const source = condition.replace(/^\s*\$\{\{(.*)\}\}\s*$/s, "$1").replace(/\b(?:always|success)\(\)/g, "true");
  const github = { event_name: "pull_request" };
  return evaluate(`!!(${source})`, { ...contexts, github, steps: {}, needs: {} }) === "true";
}

/** Undefined if an expression needs a context that is not given, such as `secrets`. */
function fill(text: string, contexts: Row): string | undefined {
  const parts = text.split(/\$\{\{(.*?)\}\}/s).map((part, index) => (index % 2 ? evaluate(part, contexts) : part));
  return parts.includes(undefined) ? undefined : parts.join("");
}

function fillAll(texts: Record<string, string>, contexts: Row): Record<string, string> {
  const filled = Object.entries(texts).map(([name, text]) => [name, fill(text, contexts)]);
  return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
}

function evaluate(expression: string, contexts: Row): string | undefined {
  try {
    const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), []).parse();
    return new Evaluator(tree, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate().coerceString();
  } catch {
    return undefined;
  }
}
