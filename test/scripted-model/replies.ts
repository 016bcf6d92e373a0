export type Call = { kind: "call"; name: string; args: unknown };

export type Reply = Call | Call[] | { kind: "say"; text: string } | { kind: "fail"; status: number; body: unknown };

/** A string as `args` is sent as it is, so that a script can send broken JSON. */
export function call(name: string, args: unknown = {}): Call {
  return { kind: "call", name, args };
}

export function say(text: string): Reply {
  return { kind: "say", text };
}

/** A string as `body` is sent as it is, and anything else as JSON. */
export function fail(status: number, body: unknown): Reply {
  return { kind: "fail", status, body };
}

/** A reply before an API gives it a form. */
export type Said = { text: string | null; calls: { id: string; name: string; arguments: string }[] };

export function toSaid(reply: Reply, step: number): Said {
  const parts = [reply].flat();
  const calls = parts
    .filter((part) => part.kind === "call")
    .map(({ name, args }, index) => ({
      id: `call_${step}_${index}`,
      name,
      arguments: typeof args === "string" ? args : JSON.stringify(args),
    }));
  return { text: parts.find((part) => part.kind === "say")?.text ?? null, calls };
}
