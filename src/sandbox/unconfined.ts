import type { Launcher } from "./launcher.ts";

/** Runs commands as the server's own user, with all of that user's access. */
export const unconfined: Launcher = {
  name: "none",
  confines: false,
  inside: (host) => host,
  invocation: (host, { argv, env, secretEnv }) => ({ argv, env: { ...env, ...secretEnv }, cwd: host.work }),
};
