import { z } from "zod";
import { quoteWord } from "../../text/shell-word.ts";
import { type Folder, readAs } from "../files.ts";
import type { Ecosystem, Recipe } from "./ecosystem.ts";

const texts = z.record(z.string(), z.string()).catch({});

export const packageSchema = z.object({ packageManager: z.string().catch(""), scripts: texts, engines: texts });

const lockFiles = { pnpm: /^pnpm-(?:lock|workspace)\.yaml$/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };

export const javascript: Ecosystem = {
  tool: "node",
  manifest: /^package\.json$/,
  program: /^(?:npm|npx|pnpm|yarn|bunx?|node)$/,
  installs:
    /^(?:npm (?:ci|i|install|clean-install)|(?:pnpm|bun) (?:i|install|ci)|yarn(?: install)?)(?: (?!-g|--global)-\S+)*$/,
  recipe(folder, pinned) {
    const manifest = readAs("json", packageSchema, folder.text("package.json"));
    const [, named, declared] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec(manifest?.packageManager ?? "") ?? [];
    // Where there are several lock files, npm's is usually the stray one.
    const locked = Object.entries(lockFiles).find(([, name]) => folder.names.some((each) => name.test(each)))?.[0];
    const manager = named ?? locked ?? "npm";
    const hasTests = /^(?!echo .*no test)/.test(manifest?.scripts.test ?? "echo no test");
    const test = hasTests ? `${manager} ${manager === "bun" ? "run test" : "test"}` : null;
    if (manager !== "npm") return { ...otherManager(manager, declared ?? pinned(manager), folder), test };
    if (folder.has("package-lock.json") || folder.has("npm-shrinkwrap.json")) {
      return { install: ["npm ci --no-audit --no-fund"], test };
    }
    const hasDependencies = /ependencies"|"workspaces"/.test(folder.text("package.json"));
    return { install: hasDependencies ? ["npm install --no-audit --no-fund"] : [], test };
  },
};

const get = (release: string): string[] => [`npm install --global --no-audit --no-fund ${quoteWord(release)}`];

/** Each comes from npm's registry, since Corepack is not part of every Node and gets Yarn from a host of its own. */
function otherManager(manager: string, version: string | undefined, folder: Folder): Omit<Recipe, "test"> {
  if (manager === "bun") return { getManager: get(`bun@${version ?? 1}`), install: ["bun install"] };
  if (manager === "yarn") {
    const isModern = version ? !version.startsWith("1") : folder.has(".yarnrc.yml");
    const isVendored = /^yarnPath:/m.test(folder.text(".yarnrc.yml"));
    const release = isModern ? `@yarnpkg/cli-dist@${(!isVendored && version) || 4}` : `yarn@${version ?? 1}`;
    const install = !isModern && folder.has("yarn.lock") ? "yarn install --frozen-lockfile" : "yarn install";
    return { getManager: get(release), install: [install] };
  }
  const format = /^lockfileVersion: ["']?(\d)/.exec(folder.text("pnpm-lock.yaml"))?.[1] ?? "";
  return {
    getManager: get(`pnpm@${version ?? { "5": 7, "6": 8 }[format] ?? 10}`),
    install: ["pnpm install"],
    // Left to itself, pnpm puts its store into the checkout, and installs again before each script.
    env: {
      npm_config_store_dir: "~/.cache/pnpm-store",
      pnpm_config_store_dir: "~/.cache/pnpm-store",
      pnpm_config_verify_deps_before_run: "false",
    },
    tools: Number.parseInt(version ?? "", 10) >= 11 ? { node: ">=22.13" } : {},
  };
}
