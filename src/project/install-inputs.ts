// An install is shared between commits in which its inputs are identical.

import { posix } from "node:path";
import { wordsIn } from "../plan/shell/parse.ts";
import { isLockFile } from "../proof/file-kinds.ts";
import { inFolder } from "./ci.ts";
import { ecosystems } from "./ecosystems/all.ts";
import { packageSchema } from "./ecosystems/javascript.ts";
import { type ProjectFiles, readAs } from "./files.ts";
import { isInside } from "./projects.ts";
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
const copiesProject =
  /\bcomposer\b|--no-editable|\bpip3? install\b.*(?<! -e| -r| --editable) ["']?\.[^\s"']*(?:[\s"']|$)/;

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
  const hasWorkspaces = (folder: string): boolean =>
    paths.includes(posix.join(folder, "pnpm-workspace.yaml")) ||
    /"workspaces"/.test(texts[posix.join(folder, "package.json")] ?? "");
  const workspaces = folders.filter(hasWorkspaces);
  const packages = paths.filter(
    (path) =>
      manager &&
      posix.basename(path) === "package.json" &&
      (folders.includes(posix.dirname(path)) || workspaces.some((folder) => isInside(folder, path))),
  );
  const builds = packages.map((path) => buildsOf(path, texts[path] ?? "", manager)).filter(({ length }) => length > 0);
  const isAlone = !isPython && !/\b(?:cargo|bundle|dotnet)\b/.test(text);

  const readsSources =
    copiesProject.test(text) ||
    builds.length > (isAlone ? 1 : 0) ||
    packages.some((path) => /"file:|"injected"|"gypfile"/.test(texts[path] ?? '"file:')) ||
    (manager !== undefined && paths.includes("binding.gyp")) ||
    (isPython &&
      Object.entries(texts).some(([path, each]) => /\.(?:py|toml)$/.test(path) && compiledPackage.test(each)));
  if (readsSources) return { inputs: "all", discard: [], rebuild: [] };
  const rebuild = text.includes("--ignore-scripts") ? [] : builds.flat();
  const discard = rebuild.length > 0 ? ["git clean -fdxq -e node_modules -e .yarn -e '.pnp.*'"] : [];
  return { inputs: "declared", discard, rebuild };
}

function buildsOf(path: string, text: string, manager = "npm"): string[] {
  const { scripts = {} } = readAs("json", packageSchema, text) ?? {};
  return installScripts
    .filter((name) => scripts[name]?.split(/&&|\|\||;/).some((part) => !readsNoSource.test(part.trim())))
    .map((name) => inFolder(posix.dirname(path), `${manager} run ${name}`));
}
