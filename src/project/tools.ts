import { intersects, minVersion, validRange } from "semver";
import { z } from "zod";
import type { CiAction } from "./ci.ts";
import { packageSchema } from "./ecosystems/javascript.ts";
import { type Folder, readAs } from "./files.ts";

/** A program that setup needs. Its version must satisfy each of `ranges`, which are in npm's syntax. */
export type ToolRequest = { name: string; ranges: string[] };

export type Tool = {
  /** Prints the version, and fails where the program is missing. */
  probe: string;
  /** Its name on conda-forge. */
  package: string;
  /** Its dependencies are left out, since they would hide the version of Java that was chosen. */
  alone?: boolean;
  /** Directories that it must be told of, relative to where it is installed. */
  homes?: Record<string, string>;
  /** What may differ from a version that is named: with `^` all but its first number, with `~` its third. */
  leeway?: "^" | "~" | ">=";
  /** Files that hold a version, each with the pattern that finds it. Exact ones come before the manifests' ranges. */
  files?: Record<string, RegExp>;
  /** Its names in `.tool-versions` and mise's settings. */
  aliases?: string;
  /** The action that installs it in CI, and that action's input. */
  action?: [RegExp, string];
  range?(folder: Folder): string | undefined;
};

const whole = /^(?!#)\s*(\S+)/m;

export const tools: Record<string, Tool> = {
  node: {
    probe: "node --version && npm --version",
    package: "nodejs",
    leeway: "^",
    files: { ".nvmrc": whole, ".node-version": whole, "package.json": /"volta":[^}]*"node":\s*"(.+?)"/ },
    aliases: "node|nodejs",
    action: [/\/setup-node$/, "node-version"],
    range: (folder) => readAs("json", packageSchema, folder.text("package.json"))?.engines.node,
  },
  python: {
    probe: "python3 --version && python3 -c 'import ensurepip'",
    package: "python",
    leeway: "~",
    files: { ".python-version": whole },
    action: [/\/setup-(?:python|uv)$/, "python-version"],
    range(folder) {
      const text = `${folder.text("pyproject.toml")}\n${folder.text("setup.cfg")}\n${folder.text("setup.py")}`;
      const given = /^\s*(?:requires-python|python_requires|python)\s*=\s*["']?([^"'\r\n]+)/m.exec(text)?.[1];
      return given
        ?.replace(/!=\s*[\w.*]+|==|,/g, " ")
        .replace(/~=\s*(\d+\.\d+)(\.)?/, (_, at, dot) => (dot ? `~${at}.` : `^${at}`));
    },
  },
  go: {
    probe: "GOTOOLCHAIN=local go version",
    package: "go",
    homes: { GOROOT: "go" },
    leeway: ">=",
    files: { ".go-version": whole },
    aliases: "go|golang",
    action: [/\/setup-go$/, "go-version"],
    range: (folder) => atLeast(/^go (\S+)/m, folder.text("go.mod") || folder.text("go.work")),
  },
  rust: {
    probe: "cargo --version",
    package: "rust",
    leeway: ">=",
    files: { "rust-toolchain.toml": /channel\s*=\s*"(.+?)"/, "rust-toolchain": /\d+\.[\d.]+/ },
    action: [/\/(?:(?:setup-)?rust-)?toolchain$/, "toolchain"],
    range: (folder) => atLeast(/^rust-version\s*=\s*"(.+?)"/m, folder.text("Cargo.toml")),
  },
  java: {
    probe: "javac -version 2>&1 | sed 's/ 1\\./ /'",
    package: "openjdk",
    homes: { JAVA_HOME: "lib/jvm" },
    leeway: "^",
    files: { ".java-version": /(?:1\.)?(\d+)/, ".sdkmanrc": /^java=(\d+)/m },
    action: [/\/setup-java$/, "java-version"],
    range(folder) {
      const toolchain = /(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)/;
      const release = /<(?:maven\.compiler\.(?:release|source)|java\.version|release)>(?:1\.)?(\d+)</;
      const gradle = folder.text("build.gradle") + folder.text("build.gradle.kts");
      return toolchain.exec(gradle)?.[1] ?? atLeast(release, folder.text("pom.xml"));
    },
  },
  ruby: {
    probe: "ruby --version && bundle --version",
    package: "ruby",
    leeway: "~",
    files: { ".ruby-version": whole },
    action: [/\/setup-ruby$/, "ruby-version"],
  },
  php: { probe: "php --version", package: "php", leeway: "~", action: [/\/setup-php$/, "php-version"] },
  dotnet: {
    probe: "dotnet --version",
    package: "dotnet",
    homes: { DOTNET_ROOT: "lib/dotnet" },
    leeway: "^",
    files: { "global.json": /"version":\s*"(\d+)/ },
    action: [/\/setup-dotnet$/, "dotnet-version"],
  },
  maven: { probe: "command -v mvn", package: "maven", alone: true },
  gradle: { probe: "command -v gradle", package: "gradle", alone: true },
  cc: { probe: "command -v cc", package: "gcc" },
  make: { probe: "command -v make", package: "make" },
  postgres: { probe: "command -v initdb", package: "postgresql" },
  redis: { probe: "command -v redis-server", package: "redis-server" },
};

const managerFiles = [".tool-versions", "mise.toml", ".mise.toml"];

export const versionFiles = [...managerFiles, ...Object.values(tools).flatMap(({ files = {} }) => Object.keys(files))];

function atLeast(pattern: RegExp, text: string): string | undefined {
  const version = pattern.exec(text)?.[1];
  return version && `>=${version}`;
}

/** What version files, the manifest and CI ask for, in that order, less whatever contradicts an earlier one. */
export function requestFor(name: string, folders: Folder[], actions: CiAction[], others: string[]): ToolRequest {
  const { files = {}, aliases = name, action, leeway, range } = tools[name] ?? {};
  const managed = new RegExp(String.raw`^(?:${aliases})[\s=]+"?([^\s"]+)`, "m");
  const patterns = [...Object.entries(files), ...managerFiles.map((file) => [file, managed] as const)];
  const [pinned] = folders.flatMap((folder) =>
    patterns.flatMap(([file, pattern]) => pattern.exec(folder.text(file))?.at(-1) ?? []),
  );
  const inCi = actions.flatMap((each) => (action?.[0].test(each.action) && each.inputs[action[1]]?.split("\n")) || []);
  const tested = [...new Set(inCi.flatMap((version) => rangeAround(version, leeway) ?? []))].join(" || ");
  const asked = [pinned && rangeAround(pinned, leeway), ...folders.map((folder) => range?.(folder)), ...others, tested];

  const ranges: string[] = [];
  for (const each of asked) {
    const valid = z.string().trim().min(1).max(500).safeParse(each).data;
    if (!valid || !validRange(valid) || validRange(valid) === "*" || !minVersion(valid)) continue;
    if (!ranges.includes(valid) && ranges.every((earlier) => intersects(earlier, valid))) ranges.push(valid);
  }
  return { name, ranges };
}

/** Null for a name such as `nightly` or `pypy3`. */
function rangeAround(named: string, leeway = "^"): string | null {
  if (/^(?:lts\/\*|node|current)$/.test(named)) return ">=22";
  // Node's long-term releases are named in the order of the alphabet, from argon for version 4.
  const initial = /^lts\/([a-z])/i.exec(named)?.[1]?.toLowerCase();
  if (initial) return `^${4 + 2 * (initial.charCodeAt(0) - "a".charCodeAt(0))}`;
  if (named === "stable") return ">=1";
  const version = /^(?:v|[\^~]|>=|(?:ruby|temurin|openjdk)-)?(\d+(?:\.\d+){0,2})(?:\.[x*])*(?:[+-].*)?$/.exec(
    named.trim(),
  );
  return version && `${named.startsWith(">=") ? ">=" : leeway}${version[1]}`;
}
