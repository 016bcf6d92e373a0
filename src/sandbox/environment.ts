import { isolatedGitEnvironment } from "../git/output.ts";
import type { Places } from "./launcher.ts";
import type { Toolchains } from "./toolchains.ts";

/** All that a repository's command gets, apart from the repository's own variables. */
export function commandEnvironment(inside: Places, toolchains: Toolchains): Record<string, string> {
  return {
    ...toolchains.env,
    PATH: [`${inside.work}/.venv/bin`, `${inside.home}/.local/bin`, ...toolchains.searchPath].join(":"),
    HOME: inside.home,
    TMPDIR: inside.tmp,
    LANG: toolchains.locale,
    CI: "true",
    TERM: "dumb",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    // Corepack would otherwise edit package.json, and pick a package manager that may be too new for this Node.
    COREPACK_ENABLE_AUTO_PIN: "0",
    COREPACK_DEFAULT_TO_LATEST: "0",
  };
}

/** Added for commands with a network. */
export const setupEnvironment = {
  // npm's logs quote its arguments and URLs, and would stay in the home.
  npm_config_logs_max: "0",
  // Node 22 warns at every start that its use of the proxy is experimental. An older Node refuses `--disable-warning`.
  NODE_NO_WARNINGS: "1",
};

/** For the app's own scripts. It names nothing that a command could have written, such as the home or `.venv`. */
export function scriptEnvironment(inside: Places, toolchains: Toolchains): Record<string, string> {
  return {
    ...isolatedGitEnvironment,
    PATH: toolchains.searchPath.join(":"),
    TMPDIR: inside.tmp,
    LC_ALL: toolchains.locale,
    GIT_DIR: inside.ledger,
    GIT_WORK_TREE: inside.work,
  };
}
