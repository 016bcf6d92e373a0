/** How a language spells tests. All patterns except `directives` run on code with blanked comments and strings. */
type Language = {
  extension: RegExp;
  /** Comments, in the group `comment`, and literals. */
  nonCode: RegExp;
  /** The group `name` spans the test's name, where it has one. */
  test: RegExp;
  /** What turns off the test that follows it, or all others. */
  markerBefore: RegExp;
  /** What turns off the test that it stands in. */
  markerInside?: RegExp;
  /** Comments that keep a file's tests from being built. */
  directives?: RegExp;
  assertion: RegExp;
};

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "dgm");

const slashComment = /(?<comment>\/\/.*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/;
const doubleQuoted = /"(?:\\[\s\S]|[^"\\\n])*"/;
const singleQuoted = /'(?:\\[\s\S]|[^'\\\n])*'/;
const regularExpression =
  /\/(?<=(?:^|[(,=:[!&|?;]|=>|\breturn)\s{0,40}\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\//;

const javascript: Language = {
  extension: /\.[cm]?[jt]sx?$/,
  nonCode: anyOf(slashComment, doubleQuoted, singleQuoted, /`(?:\\[\s\S]|[^`\\])*`/, regularExpression),
  test: anyOf(
    /(?:(?<![\w$.])(?:[xf]?it|x?test|specify)|\b(?:t|tap|Deno)\.test)(?:\.(?:skip|only|todo|concurrent|sequential|serial|failing|fails|fixme|each|for|skipIf|runIf|prop))*\s*(?:\(\s*(?<name>"[^"]*"|'[^']*'|`[^`]*`)?|[`<])/,
  ),
  markerBefore: anyOf(
    /(?<![\w$.])(?:it|test|describe|suite|context|specify)(?:\s*\.\s*\w+)*?\s*\.\s*(?:skip|only|todo|skipIf|runIf|fixme|fails?|failing)\b/,
    /(?<![\w$.])(?:it|test|describe|suite)(?=\s*\[\s*["'`])/,
    /(?<![\w$.])(?:xit|xtest|xdescribe|xcontext|xspecify|fdescribe|fit(?=\s*\(\s*["'`]))(?=\s*[(.])/,
  ),
  markerInside: anyOf(
    /(?<![\w$.])(?:t|ctx|context|this)\.(?:skip|todo)(?=\s*\((?!\s*\d))/,
    /(?:skip|only|todo|fails)\s*:(?!\s*false\b)(?<=\b(?:it|test|describe|suite)\s*\(\s*(?:(?:"[^"]*"|'[^']*'|`[^`]*`)\s*,\s*)?\{(?:[^{}]{0,200},)?\s*\w+\s*:)/,
    /\bprocess\.exit(?=\s*\(\s*0?\s*\))/,
    // An early `return`, which leaves the rest of the test unreachable.
    /\breturn(?<=[{;]\s{0,200}return)(?=[ \t]*[;\r\n]\s*(?!case\b|default\b|function\b)[\w$])/,
  ),
  assertion: anyOf(
    /\b(?:expect|assert|verify|check)\w*\s*[(.<]|\.should\b|\bthrow\b/,
    /\bt\.(?!test|skip|todo|end|diagnostic)\w+\s*[(.]|\b(?:ok|equal|\w+Equal|throws|rejects)\s*\(/,
  ),
};

const python: Language = {
  extension: /\.py$/,
  nonCode: anyOf(
    /(?<comment>#.*)/,
    /"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''/,
    doubleQuoted,
    singleQuoted,
  ),
  test: anyOf(/\bdef\s+(?<name>test\w*)/),
  markerBefore: anyOf(
    /\bmark\.(?:skip|skipif|xfail)\b/,
    /@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b/,
    /\b__test__\s*=\s*False\b/,
  ),
  markerInside: anyOf(
    /\bpytest\.(?:skip|xfail|importorskip|exit)\b|\bself\.skipTest\b|\braise\s+[\w.]*SkipTest\b/,
    /^(?<indent>[ \t]+)return(?=(?:[ \t\r]*\n)+\k<indent>(?!yield\b)\S)/,
  ),
  assertion: anyOf(/\bassert\b|\braise\b|(?:\b|_)(?:assert|expect|verify|check)\w*\s*\(|\b(?:raises|warns|fail)\s*\(/),
};

const go: Language = {
  extension: /\.go$/,
  nonCode: anyOf(slashComment, doubleQuoted, singleQuoted, /`[^`]*`/),
  test: anyOf(/^func\s+(?:\([^)]*\)\s*)?(?<name>(?:Test|Fuzz|Example)(?!Main\b|[a-z])\w*)/),
  markerBefore: anyOf(/\b[FPX](?:It|Describe|Context)(?=\s*\()/),
  markerInside: anyOf(/(?:\b(?:t|tb|tt|b|f)|\.T\(\))\.Skip(?:f|Now)?(?=\s*\()/, /\bos\.Exit(?=\(0\))/),
  directives: anyOf(/^\/\/(?:go:build| ?\+build) .*/),
  assertion: anyOf(/\.(?:Error|Fatal|Fail)\w*\s*\(|\b(?:assert|require|[Ee]xpect|check|verify)\w*\s*[(.]|\(t,/),
};

const rust: Language = {
  extension: /\.rs$/,
  nonCode: anyOf(
    slashComment,
    /\bb?r(?<hashes>#*)"[\s\S]*?(?:"\k<hashes>|(?![\s\S]))/,
    /"(?:\\[\s\S]|[^"\\])*"/,
    /'(?:\\.|[^'\\])'/,
  ),
  // `#[cfg(test)] mod tests;` counts as a test: without it, none of that file's tests is built.
  test: anyOf(
    /(?:#\[(?:\w+::)*(?:test|rstest|test_case)\b[^;{]{0,500}?\bfn|#\[cfg\(test\)\]\s*(?:pub\S*\s+)?mod(?=\s+\w+\s*;))\s+(?<name>\w+)/,
  ),
  markerBefore: anyOf(
    /#\[\s*(?:cfg_attr\([^\]]*,\s*)?ignore\b/,
    /#!?\[cfg\((?:any\(\s*\)|false|FALSE|all\(\s*test\s*,[^\]]*)\)\]/,
  ),
  assertion: anyOf(
    /\b\w*assert\w*!?\s*[({:]|\bpanic!|should_panic|\.(?:unwrap|expect)\w*\(|\b(?:check|verify)\w*\(|\?;/,
  ),
};

const java: Language = {
  extension: /\.java$/,
  nonCode: anyOf(slashComment, /"""[\s\S]*?"""/, doubleQuoted, singleQuoted),
  test: anyOf(
    /(?:@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b(?:[^;]{0,500}?\bvoid\s+)?|\bpublic\s+void\s+(?=test))(?<name>\w*)/,
  ),
  markerBefore: anyOf(/@(?:[\w.]+\.)?(?:Disabled\w*|Enabled(?:If|On|For|In)\w*|Ignore)\b/),
  markerInside: anyOf(/\bassume(?:True|False|That)(?=\s*\()/, /enabled(?<=@Test\s*\([^)]{0,200})\s*=\s*false/),
  assertion: anyOf(/\b(?:assert|verify|expect|andExpect|check|fail|then)\w*\s*\(|\bassert\s|\bexpected\w*\s*=/),
};

export function languageOf(path: string): Language | null {
  return [javascript, python, go, rust, java].find(({ extension }) => extension.test(path)) ?? null;
}

/** Keeps every offset and line, and each literal's first and last character. */
export function blankNonCode(source: string, { nonCode }: Language): string {
  const blank = (text: string): string => text.replace(/[^\n]/g, " ");
  return source.replace(nonCode, (found, comment?: string) =>
    comment === undefined ? found.slice(0, 1) + blank(found.slice(1, -1)) + found.slice(-1) : blank(found),
  );
}

/** Each block that begins at a match of `opening`, without those inside another. */
export function blocksAt(code: string, opening: RegExp): { start: number; text: string }[] {
  let end = 0;
  return [...code.matchAll(opening)].flatMap(({ index: start }) => {
    if (start < end) return [];
    end = endOfBlock(code, start);
    return [{ start, text: code.slice(start, end) }];
  });
}

/** After the brace that closes the first block from `start`, or after a semicolon before any block. */
function endOfBlock(code: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of code.slice(start).matchAll(/[{};]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth <= 0) return start + index + 1;
  }
  return code.length;
}
