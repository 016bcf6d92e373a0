import { type Token, tokenize } from "./tokens.ts";

/** As much of bash's grammar as decides an exit status. */
export type Script =
  | { kind: "simple"; words: string[] }
  | { kind: "sequence" | "pipeline"; parts: Script[] }
  | { kind: "and" | "or"; left: Script; right: Script }
  | { kind: "not" | "background" | "subshell" | "loop"; body: Script }
  | { kind: "if"; condition: Script; yes: Script; no: Script };

// Bounds the depth of the tree, and so of every recursion over it.
const MAX_TOKENS = 500;
const CLOSERS = new Set([")", "}", "then", "elif", "else", "fi", "do", "done"]);
const UNSUPPORTED = new Set(["case", "function", "select", "coproc"]);

/** Undefined for a line that is not valid, or that uses more of bash than this knows. */
export function parseScript(command: string): Script | undefined {
  const tokens = tokenize(command);
  if (!tokens || tokens.length > MAX_TOKENS) return undefined;
  return new ScriptParser(tokens).whole();
}

class ScriptParser {
  readonly #rest: Token[];
  #understood = true;

  constructor(tokens: Token[]) {
    this.#rest = tokens;
  }

  whole(): Script | undefined {
    const script = this.#sequence();
    return this.#understood && this.#rest.length === 0 ? script : undefined;
  }

  #sequence(): Script {
    const parts: Script[] = [];
    while (this.#understood && this.#rest[0] && !CLOSERS.has(this.#rest[0].text)) {
      const body = this.#chain();
      if (this.#take("&")) parts.push({ kind: "background", body });
      else {
        parts.push(body);
        this.#take(";");
      }
    }
    return { kind: "sequence", parts };
  }

  #chain(): Script {
    let left = this.#pipeline();
    for (;;) {
      if (this.#take("&&")) left = { kind: "and", left, right: this.#pipeline() };
      else if (this.#take("||")) left = { kind: "or", left, right: this.#pipeline() };
      else return left;
    }
  }

  #pipeline(): Script {
    if (this.#take("!")) return { kind: "not", body: this.#pipeline() };
    const first = this.#command();
    const others: Script[] = [];
    while (this.#take("|") || this.#take("|&")) others.push(this.#command());
    return others.length === 0 ? first : { kind: "pipeline", parts: [first, ...others] };
  }

  #command(): Script {
    const compound = this.#compound();
    // After a compound command these are its redirections.
    const words = this.#words();
    if (compound) return compound;
    if (words[0] === undefined || UNSUPPORTED.has(words[0])) this.#understood = false;
    return { kind: "simple", words };
  }

  #compound(): Script | undefined {
    if (this.#take("(")) return { kind: "subshell", body: this.#until(")") };
    if (this.#take("{")) return this.#until("}");
    if (this.#take("if")) return this.#conditional();
    if (this.#take("for") || this.#take("while") || this.#take("until")) {
      this.#until("do");
      return { kind: "loop", body: this.#until("done") };
    }
    return undefined;
  }

  #conditional(): Script {
    const condition = this.#until("then");
    const yes = this.#sequence();
    if (this.#take("elif")) return { kind: "if", condition, yes, no: this.#conditional() };
    this.#take("else");
    return { kind: "if", condition, yes, no: this.#until("fi") };
  }

  #words(): string[] {
    const words: string[] = [];
    for (let token = this.#rest[0]; token; token = this.#rest[0]) {
      const substitutes = token.text === "(" ? words.at(-1)?.endsWith("$") : token.text.endsWith("(");
      if (token.kind === "operator" && !substitutes && !/[<>]/.test(token.text)) break;
      this.#rest.shift();
      if (token.kind === "word") words.push(token.text);
      else if (substitutes) {
        this.#until(")");
        words.push(`${words.pop() ?? ""}(…)`);
      } else this.#rest.shift(); // The target of a redirection is not an argument.
    }
    return words;
  }

  #until(closer: string): Script {
    const script = this.#sequence();
    if (!this.#take(closer)) this.#understood = false;
    return script;
  }

  #take(text: string): boolean {
    const token = this.#rest[0];
    const matches = token?.text === text && (token.kind === "operator") === /[;&|()]/.test(text);
    if (matches) this.#rest.shift();
    return matches;
  }
}
