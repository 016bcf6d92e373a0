import { posix } from "node:path";
import { isLockFile } from "../proof/file-kinds.ts";
import { ecosystems } from "./ecosystems/all.ts";
import type { Ecosystem } from "./ecosystems/ecosystem.ts";

const MAX_PROJECTS = 8;
const MAX_DEPTH = 3;

/** A folder with dependencies of its own. */
export type Project = { ecosystem: Ecosystem; folder: string };

const sideShow =
  /(?:^|\/)(?:\.[^/]+|docs?|documentation|(?:web)?site|www|examples?|samples?|demos?|playground|templates?|tests?|e2e|(?:__)?fixtures(?:__)?|testdata|bench\w*|fuzz|scripts|tools|vendor|third.party|node_modules)\//i;

const depthOf = (path: string): number => path.split("/").length;

/** Every folder with a manifest, the outermost first. */
export function manifestsIn(paths: readonly string[]): Project[] {
  const found = paths.flatMap((path) =>
    ecosystems
      .filter(({ manifest }) => manifest.test(posix.basename(path)))
      .map((ecosystem) => ({ ecosystem, folder: posix.dirname(path), depth: depthOf(path) })),
  );
  const distinct = new Map(found.map((each) => [`${ecosystems.indexOf(each.ecosystem)} ${each.folder}`, each]));
  return [...distinct.values()].sort(
    (a, b) => a.depth - b.depth || ecosystems.indexOf(a.ecosystem) - ecosystems.indexOf(b.ecosystem),
  );
}

export function isInside(folder: string, path: string): boolean {
  return folder === "." || `${path}/`.startsWith(`${folder}/`);
}

/** The project that installs for `folder`: the nearest above it with a lock file, or else the outermost. */
export function projectFor(folder: string, ecosystem: Ecosystem, paths: readonly string[]): Project | undefined {
  const around = manifestsIn(paths).filter((each) => each.ecosystem === ecosystem && isInside(each.folder, folder));
  const locked = new Set(paths.filter(isLockFile).map((path) => posix.dirname(path)));
  return around.findLast((each) => locked.has(each.folder)) ?? around[0];
}

/** The repository's own projects. Members of a workspace, examples and the like are none. */
export function projectsIn(paths: readonly string[]): Project[] {
  const near = paths.filter((path) => depthOf(path) <= MAX_DEPTH && !sideShow.test(path));
  const relevant = near.filter((path) => isLockFile(path) || manifestsIn([path]).length > 0).slice(0, 500);
  return manifestsIn(relevant)
    .filter(({ folder, ecosystem }) => projectFor(folder, ecosystem, relevant)?.folder === folder)
    .slice(0, MAX_PROJECTS);
}
