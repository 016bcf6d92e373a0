import { child, type SyntaxNode } from "./syntax.ts";

/** All that is particular to one language. The patterns are tried on single nodes, never on comments or strings. */
export type Language = {
  extension: RegExp;
  /** As its file is named in `@vscode/tree-sitter-wasm`. */
  grammar: string;
  /** What declares a test: the function that is called, a function's name, or one of its annotations. */
  test: { call?: RegExp; name?: RegExp; annotation?: RegExp };
  /** A call, annotation or option that turns off the tests that it belongs to. */
  skip: RegExp;
  /** A call that turns off all other tests. */
  only?: RegExp;
  /** An annotation that marks tests inside a source file. */
  inlineTests?: RegExp;
  /** A statement that fails `test` and prints `a` and `b` as one word. A tool that only quotes the code cannot. */
  fail(a: string, b: string, test?: SyntaxNode): string;
  /** A statement that leaves `fn` at once, and that the compiler takes although code follows. */
  leave(fn: SyntaxNode): string;
  /** Whether a test can be a plain script, with its checks at the top level. */
  hasScripts?: true;
  not?: string;
  emptyStatement?: string;
};

const javascript: Language = {
  extension: /\.[cm]?jsx?$/,
  grammar: "javascript",
  test: {
    call: /^(?:[xf]?it|x?test|specify|(?:t|tap|Deno)\.test)(?:\.(?!describe|extend|step|before|after|use)\w+|\[.*\]|\(\))*$/,
  },
  skip: /^(?:it|test|describe|suite|context|specify|t|ctx|this)(?:\.\w+)*(?:\.|\[["'`])(?:skip|todo|skipIf|runIf|fixme|fails?|failing)\b|^x(?:it|test|describe|context|specify)\b|^(?:skip|todo|fails):(?!false)/,
  only: /^(?:it|test|describe|suite|context|specify)(?:\.\w+)*(?:\.|\[["'`])only\b|^f(?:it|describe)$|^only:true|^process\.exit$/,
  fail: (a, b) => `if (Date.now()) throw new Error(["${a}", "${b}"].join(""));`,
  leave: () => "if (Date.now()) return undefined;",
  hasScripts: true,
};

const typescript = { ...javascript, leave: () => "if (Date.now()) return undefined as never;" };

const languages: Language[] = [
  javascript,
  { ...typescript, extension: /\.[cm]?ts$/, grammar: "typescript" },
  { ...typescript, extension: /\.tsx$/, grammar: "tsx" },
  {
    extension: /\.py$/,
    grammar: "python",
    test: { name: /^test/ },
    skip: /^@?(?:pytest\.)?mark\.(?:skip|skipif|xfail)\b|^@(?:unittest\.)?(?:skip\w*|expectedFailure)\b|^pytest\.(?:skip|xfail|importorskip)$|^self\.skipTest$|^raise[\w.]*SkipTest|^pytestmark=.*\.(?:skip|xfail)|^__test__=False/,
    only: /^(?:pytest\.exit|os\._exit)$/,
    fail: (a, b) => `assert False, "${a}" + "${b}"`,
    leave: () => "return",
    hasScripts: true,
    not: "not ",
    emptyStatement: "pass",
  },
  {
    extension: /\.go$/,
    grammar: "go",
    test: { name: /^(?:Test|Fuzz|Example)(?!Main$|[a-z])/, call: /^[FPX]?It$/ },
    skip: /^(?:t|tb|tt|f|\w+\.T\(\))\.Skip(?:f|Now)?$|^[PX](?:It|Describe|Context)$|^\/\/(?:go:|\+)build/,
    only: /^F(?:It|Describe|Context)$/,
    fail(a, b, test) {
      const t = /^\((\w\w*) \*testing/.exec((test && child(test, "parameters")?.text) ?? "")?.[1];
      return `${t && t !== "_" ? `${t}.Error` : "panic"}("${a}" + "${b}");`;
    },
    leave(fn) {
      const result = child(fn, "result");
      const declared = result?.type === "parameter_list" ? result.children.filter(({ named }) => named) : [result];
      const types = declared.filter((each) => each && !(each.type === "parameter_declaration" && child(each, "name")));
      return `if true { return ${types.map((type) => `*new(${type?.text})`).join(", ")} };`;
    },
  },
  {
    extension: /\.rs$/,
    grammar: "rust",
    test: {
      annotation: /^#\[(?:\w+::)*(?:test|rstest|test_case)\b/,
      call: /^(?!\w*(?:use|include|static|local)\b)\w+!$/,
    },
    skip: /^#!?\[(?:(?:cfg_attr\(.*,)?ignore\b|cfg\((?!test\)))/,
    inlineTests: /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*test\])/,
    fail: (a, b) => `if true { panic!("{}{}", "${a}", "${b}"); }`,
    leave: () => "if true { return Default::default(); }",
  },
  {
    extension: /\.java$/,
    grammar: "java",
    test: { annotation: /^@(?:\w+\.)*(?:\w*Test|TestFactory|TestTemplate)\b(?<!(?:Before|After)Test)/, name: /^test/ },
    skip: /^@(?:\w+\.)*(?:Disabled|Enabled(?:If|On|For|In)|Ignore\b|Test\(.*enabled=false)|(?:^|\.)assume(?:True|False|That)$/,
    fail: (a, b) => `if (true) throw new AssertionError("${a}" + "${b}");`,
    leave: (fn) => `if (true) return ${emptyValueOf(child(fn, "type")?.text, "null")};`,
  },
  {
    extension: /\.rb$/,
    grammar: "ruby",
    test: { call: /^[xf]?(?:it|specify|example|scenario|test)$/, name: /^test_/ },
    skip: /^(?:skip|pending|omit|x(?:it|specify|example|scenario|describe|context))$|^(?:skip|pending):(?!false)|^:(?:skip|pending)$/,
    only: /^f(?:it|describe|context)$|^focus:true|^:focus$/,
    fail: (a, b) => `raise "${a}" + "${b}"`,
    hasScripts: true,
    leave: () => "return",
  },
  {
    extension: /\.cs$/,
    grammar: "c-sharp",
    test: { annotation: /[[,.](?:\w*Fact|\w*Theory|Test|TestCase\w*|\w*TestMethod)\b/ },
    skip: /^\[.*\b(?:Skip=|Ignore\b|Explicit\b)|^(?:Assert\.(?:Skip\w*|Ignore|Inconclusive)|Skip\.If\w*)$/,
    fail: (a, b) => `if (System.Environment.ProcessorCount > 0) throw new System.Exception("${a}" + "${b}");`,
    leave: (fn) =>
      `if (System.Environment.ProcessorCount > 0) return ${child(fn, "returns")?.text.replace(/^void$/, "") ? "default" : ""};`,
  },
  {
    extension: /\.php$/,
    grammar: "php",
    test: { name: /^test/, annotation: /[[,\\]Test\b|@test\b/, call: /^(?:it|test)$/ },
    skip: /(?:->|::)markTest(?:Skipped|Incomplete)$|^(?:it|test)\(\).*->(?:skip\w*|todo)$|^#\[Requires/,
    only: /^(?:it|test)\(\).*->only$/,
    fail: (a, b) => `throw new \\Exception("${a}" . "${b}");`,
    leave: (fn) =>
      `return ${emptyValueOf(child(fn, "return_type")?.text ?? (child(fn, "name")?.text === "__construct" ? "void" : "mixed"), "null")};`,
  },
];

function emptyValueOf(type: string | undefined, otherwise: string): string {
  if (type === undefined || type === "void") return "";
  if (/^bool/.test(type)) return "false";
  return /^(?:int|long|short|byte|char|float|double)$/.test(type) ? "0" : otherwise;
}

export function languageOf(path: string): Language | null {
  return languages.find(({ extension }) => extension.test(path)) ?? null;
}
