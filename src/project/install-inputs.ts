// An install is shared between commits in which its inputs are identical.

import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { callsIn, wordsIn } from "../plan/shell/parse.ts";
import { isLockFile } from "../proof/file-kinds.ts";
import { inFolder } from "./ci.ts";
import { spelled } from "./command-kinds.ts";
import { ecosystems } from "./ecosystems/all.ts";
import { packageSchema } from "./ecosystems/javascript.ts";
import { type ProjectFiles, readAs } from "./files.ts";
import { versionFiles } from "./tools.ts";

const settingsName =
  /^(?:\.(?:npmrc|yarnrc.*|pnpmfile\.\w+|gitattributes|gitmodules)|pnpm-workspace\.yaml|bunfig\.toml|setup\.cfg|(?:uv|poetry)\.toml|pip\.conf|tox\.ini|gradle\.properties|mvnw|gradlew|nuget\.config)$|\.(?:gemspec|gradle(?:\.kts)?|props|targets|patch|tgz|whl)$|(?:requirements|constraints).*\.(?:txt|in)$/i;
const settingsFolder = /(?:^|\/)(?:\.yarn|\.cargo|\.mvn|\.bundle|gradle|buildSrc|requirements|patches)\//;

/** Manifests, lock files, the package managers' settings, and the files that the commands name. */
export function declaredInputs(commands: string[]): (path: string) => boolean {
  const named = new Set(commands.flatMap(wordsIn).map((word) => posix.basename(word)));
  return (path) => {
    const name = posix.basename(path);
    const isManifest = ecosystems.some(({ manifest }) => manifest.test(name)) || versionFiles.includes(name);
    return isManifest || isLockFile(path) || named.has(name) || settingsName.test(name) || settingsFolder.test(path);
  };
}

const installScripts = ["preinstall", "install", "postinstall", "prepublish", "prepare"];
const readsNoSource = /^(?:npx (?:-\S+ )*)?(?:husky|lefthook|simple-git-hooks|only-allow|patch-package|is-ci|true)\b/;
const compiledPackage =
  /ext_modules|ext-modules|maturin|scikit.build|mesonpy|setuptools.rust|[Cc]ython|mypyc|build\.py/;
/** A dependency on a folder that is not editable, in a requirements file or in `pyproject.toml`. */
const copiedFolder =
  /^\.{1,2}(?:[/[]|\s*$)|^[\w-]+\/[\w./-]*\s*$|^(?!-e).*@ *file:|= *\{(?![^}]*(?:editable|develop) *= *true)[^}]*\bpath *=/m;

function copiesProject(commands: string[]): boolean {
  return commands
    .flatMap((command) => callsIn(command))
    .map(spelled)
    .some((call) => {
      const words = /^(?:uv )?pip3? install /.test(call) ? call.split(" ") : [];
      const isFolder = (word: string, index: number): boolean =>
        /^\.|^[\w-]+\//.test(word) &&
        !/^(?:-[erc]|--(?:editable|requirement|constraint))$/.test(words[index - 1] ?? "");
      return /^composer |--no-editable/.test(call) || words.some(isFolder);
    });
}

/** Whether a `package.json` is that of one of the folder's workspaces. */
function membersOf(folder: string, texts: ProjectFiles["texts"]): (path: string) => boolean {
  const globs = z.string().array();
  const listed = z.object({ packages: globs }).transform(({ packages }) => packages);
  const patterns =
    readAs("yaml", listed, texts[posix.join(folder, "pnpm-workspace.yaml")] ?? "") ??
    readAs("json", z.object({ workspaces: globs.or(listed) }), texts[posix.join(folder, "package.json")] ?? "")
      ?.workspaces ??
    [];
  const at = (pattern: string): string => posix.join(folder, pattern.replace(/^!/, ""), "package.json");
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map(at);
  return picomatch(patterns.filter((pattern) => !pattern.startsWith("!")).map(at), { ignore });
}

/**
 * `all`: the install compiles or copies the project's own code, so every file is one of its inputs.
 * Where only one package's install scripts do, `discard` removes what they built, and `rebuild` builds it again.
 */
export type Sharing = { inputs: "declared" | "all"; discard: string[]; rebuild: string[] };

/** `folders` are those of the projects that `commands` install. */
export function sharingOf({ paths, texts }: ProjectFiles, folders: string[], commands: string[]): Sharing {
  const text = commands.join("\n");
  const manager = ["pnpm", "yarn", "bun", "npm"].find((name) => text.split(/\W/).includes(name));
  const isPython = /\b(?:pip3?|uv|poetry|pipenv|pdm)\b/.test(text);
  const workspaces = folders.map((folder) => membersOf(folder, texts));
  const packages = paths.filter(
    (path) =>
      manager &&
      posix.basename(path) === "package.json" &&
      (folders.includes(posix.dirname(path)) || workspaces.some((isMember) => isMember(path))),
  );
  const builds = packages.map((path) => buildsOf(path, texts[path] ?? "", manager)).filter(({ length }) => length > 0);
  const pythonTexts = Object.entries(texts).flatMap(([path, each]) =>
    /(?:\.py|\.txt|pyproject\.toml|Pipfile)$/.test(path) ? each : [],
  );
  const isAlone = !isPython && !/\b(?:cargo|bundle|dotnet)\b/.test(text);

  const readsSources =
    copiesProject(commands) ||
    builds.length > (isAlone ? 1 : 0) ||
    packages.some((path) => /"file:|"injected"|"gypfile"/.test(texts[path] ?? '"file:')) ||
    (manager !== undefined && paths.includes("binding.gyp")) ||
    (isPython && pythonTexts.some((each) => compiledPackage.test(each) || copiedFolder.test(each)));
  if (readsSources) return { inputs: "all", discard: [], rebuild: [] };
  const rebuild = text.includes("--ignore-scripts") ? [] : builds.flat();
  const discard = rebuild.length > 0 ? ["git clean -fdxq -e node_modules -e .yarn -e '.pnp.*'"] : [];
  return { inputs: "declared", discard, rebuild };
}

function buildsOf(path: string, text: string, manager = "npm"): string[] {
  const { scripts = {} } = readAs("json", packageSchema, text) ?? {};
  return installScripts
    .filter((name) => name !== "prepublish" || manager === "npm" || manager === "yarn")
    .filter((name) => scripts[name]?.split(/&&|\|\||;/).some((part) => !readsNoSource.test(part.trim())))
    .map((name) => inFolder(posix.dirname(path), `${manager} run ${name}`));
}
