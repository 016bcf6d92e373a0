import picomatch from "picomatch";

/** GitHub runs these with the repository's secrets as soon as they are pushed, so the app never pushes one. */
export function isWorkflow(path: string): boolean {
  return /^\.github\/workflows(?:\/|$)/i.test(path);
}

export function isUnderDotGithub(path: string): boolean {
  return /^\.github(?:\/|$)/i.test(path);
}

export function isInstalledPackage(path: string): boolean {
  return path.split("/").includes("node_modules");
}

/** As in a .gitignore, a folder covers all that is in it, and a name without a slash matches at any depth. */
export function isProtected(path: string, protectedPaths: string[]): boolean {
  return protectedPaths.some((pattern) => {
    const glob = pattern.replace(/^\.?\/|\/$/g, "") || "**";
    const anchored = /\/./.test(pattern) ? glob : `**/${glob}`;
    return picomatch.isMatch(path, [anchored, `${anchored}/**`], { dot: true, nonegate: true });
  });
}
