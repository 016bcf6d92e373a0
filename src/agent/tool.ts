import { z } from "zod";
import type { ToolSpec } from "../model/model.ts";

/** Text goes back to the model, whether it reports success or a mistake. `finish` ends the conversation. */
export type ToolResult<Outcome> = string | { finish: Outcome };

export type Tool<Outcome = never> = ToolSpec & {
  /** Marks a way to end the work, so that the loop can point a model to it. */
  finishes?: true;
  /** It changes nothing, so its calls may overlap. */
  onlyReads?: true;
  /** Takes the arguments as the model sent them. What it throws ends the conversation. */
  call(input: Record<string, unknown>): Promise<ToolResult<Outcome>>;
};

/** All that a model is told of a tool. */
export type ToolDescription = { name: string; description: string; input: z.ZodObject };

export function toSpec({ name, description, input }: ToolDescription): ToolSpec {
  return { name, description, parameters: toParameters(input) };
}

type ToolDefinition<Schema extends z.ZodObject, Outcome> = Omit<Tool, "parameters" | "call"> & {
  input: Schema;
  run(input: z.output<Schema>): Promise<ToolResult<Outcome>>;
};

export function defineTool<Schema extends z.ZodObject, Outcome = never>(
  definition: ToolDefinition<Schema, Outcome>,
): Tool<Outcome> {
  const { input: schema, run, ...tool } = definition;
  return {
    ...tool,
    parameters: toParameters(schema),
    async call(input) {
      const asSent = schema.safeParse(input);
      // Many models send null for an argument that they mean to leave out.
      const withoutNulls = (): unknown => JSON.parse(JSON.stringify(input), (_key, value) => value ?? undefined);
      const parsed = asSent.success ? asSent : schema.safeParse(withoutNulls());
      if (parsed.success) return run(parsed.data);
      const problems = parsed.error.issues.map(({ path, message }) => `- ${path.join(".") || "arguments"}: ${message}`);
      return `${tool.name} did not run, because of its arguments:\n${problems.join("\n")}\nCorrect them and call it again.`;
    },
  };
}

/**
 * Leaves out what costs tokens and upsets servers that compile a schema into a grammar, as llama.cpp does: `$schema`,
 * patterns, lengths, and zod's sixteen-digit bounds on integers. The arguments are still checked against all of it.
 */
function toParameters(schema: z.ZodObject): Record<string, unknown> {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      delete jsonSchema.pattern;
      delete jsonSchema.maxLength;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return parameters;
}

/** Text that may become a program's argument, which cannot hold a NUL. */
export const programText = z.string().refine((text) => !text.includes("\0"), "must not contain a NUL character");

export const nonBlankText = z.string().regex(/\S/, "must not be empty");

/** The path as `Files` expects it, where "" is the root. Null when it is absolute or has a `..`. */
export function normalisePath(path: string): string | null {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return path.startsWith("/") || parts.includes("..") ? null : parts.join("/");
}
