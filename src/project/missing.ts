import { posix } from "node:path";

/** How shells and languages say that something is not installed. A relative path is the project's own. */
const ofPrograms = [
  /: ([\w.+-]{1,80}): (?:command )?not found$/m,
  /^\/usr\/bin\/env: ['‘]?([\w.+-]{1,80})['’]?: No such file/m,
];
const ofPackages = [
  /No module named '?([\w]{1,80})/,
  /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]{0,80})/,
  /cannot load such file -- (\w[\w-]{0,80})/,
  /^(?:\S+ )?(\S{1,200}): module lookup disabled by GOPROXY=off/m,
  /no matching package named `([\w-]{1,80})` found|failed to download `([\w-]{1,80})/,
  /in offline mode and the artifact ([\w.:-]{1,200}) has not been downloaded/,
];

/** The program or dependency whose absence a failed command complains of, unless it is one of the project's `paths`. */
export function missingIn(output: string, paths: readonly string[] = []): string | null {
  const named = (patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => pattern.exec(output)?.slice(1).find(Boolean) ?? []);
  const sources = paths.filter((path) => /\.(?:py|rb|[cm]?[jt]sx?)$/.test(path));
  const isOwn = (name: string): boolean =>
    sources.some(
      (path) => posix.parse(path).name === name || path.replace(/^(?:src|lib)\//, "").startsWith(`${name}/`),
    );
  return named(ofPrograms)[0] ?? named(ofPackages).find((name) => !isOwn(name)) ?? null;
}
