import type { Answer, Api, Extras } from "./api.ts";
import { withConcessions } from "./concessions.ts";
import type { Connection } from "./connection.ts";
import { seemsDropped } from "./dropped-input.ts";
import type { Provider } from "./endpoint.ts";
import { toModelError } from "./explain-failure.ts";
import type { Model, ModelError, ModelRequest } from "./model.ts";
import { type Attempt, type Wait, withRetries } from "./retry.ts";

/** A failed try that another will follow. `notice` tells a person so. */
export type Retry = { model: string; error: ModelError; notice: string };

type ModelParts = {
  name: string;
  /** The variable that gave the name. */
  variable: string;
  contextTokens: number;
  effort: string | undefined;
  api: Api;
  provider: Provider;
  connection: Connection;
  retryDelayMs: number;
  warn(message: string): void;
  onRetry(retry: Retry): void;
};

export function createModel(parts: ModelParts): Model {
  const { name, variable, contextTokens, api, provider, connection, retryDelayMs, warn } = parts;
  const { host, secrets } = connection;
  const target = { host, secrets, model: name, variable, api: api.name };
  // What the server last accepted, so that a refused parameter costs one request in all.
  let accepted: Extras = { ...api.extras, effort: parts.effort };

  async function attempt(request: ModelRequest, extras: Extras, signal: AbortSignal): Promise<Attempt<Answer>> {
    const order = { model: name, request, extras };
    const sent = await connection.send((client, signal) => api.post(client, order, signal), signal);
    const read = sent.ok ? api.read(sent.value, request) : sent;
    if (!read.ok || !seemsDropped(request, read.value.usage.input)) return read;

    if (provider === "ollama" || read.value.fingerprint === "fp_ollama") {
      const words = `Ollama read only ${read.value.usage.input} tokens of it; set OLLAMA_CONTEXT_LENGTH to 64000 or more`;
      return { ok: false, failure: { kind: "overflow", words } };
    }
    // Other servers may just count in their own way, leaving out what they had cached.
    warn(
      `${host} counts far fewer tokens than it is sent. If it drops what does not fit, enlarge its context window (OLLAMA_CONTEXT_LENGTH on Ollama).`,
    );
    return read;
  }

  function announce({ failure, tries, most, ms }: Wait): void {
    const error = toModelError(failure, target);
    const notice = `${error.problem} That was try ${tries} of ${most}; the next is in ${Math.round(ms / 1000)} s.`;
    parts.onRetry({ model: name, error, notice });
  }

  return {
    name,
    contextTokens,
    async reply(request, signal) {
      const wanted = accepted;
      const { result, extras, warnings } = await withConcessions(wanted, (extras) =>
        withRetries(() => attempt(request, extras, signal), retryDelayMs, signal, announce),
      );
      if (!result.ok) throw toModelError(result.failure, target);
      // A slower request that conceded nothing must not undo what another has learnt meanwhile.
      if (extras !== wanted) accepted = extras;
      for (const warning of warnings) warn(`"${name}" at ${host} ${warning}`);
      return { reply: result.value.reply, usage: result.value.usage };
    },
  };
}
