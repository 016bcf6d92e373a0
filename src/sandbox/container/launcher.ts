import type { Launcher } from "../launcher.ts";
import { accountMounts, confinedPlaces, workspaceMounts } from "../layout.ts";
import { shellLimits } from "../limits.ts";
import { proxyEnvironment } from "../network/proxy-port.ts";
import { openStreamBridge } from "./bridge.ts";
import type { Containers } from "./containers.ts";
import { mountOption, variableOptions } from "./run-options.ts";

/**
 * A container's first process, whose end is the end of all the others. Nothing is written to a command's input, which
 * closes only when the server dies: the engine would otherwise let the command run on. A background job would start
 * with two signals ignored.
 */
const commandScript = `
trap 'exit 143' TERM
{ read -r _; kill $$; } <&0 &
(trap - INT QUIT; exec "$@") < /dev/null &
wait $! 2> /dev/null`;

/** `images.bridge` has Node. `directory` receives two small files. */
export async function createContainerLauncher(
  containers: Containers,
  images: { command: string; bridge: string },
  directory: string,
): Promise<Launcher> {
  const { engine, account, limits } = containers;
  const accountFiles = await accountMounts(directory, account);
  // Outside a user namespace of its own, the processes of the whole account would count.
  const setLimits = shellLimits(limits, { processes: engine.rootless && !engine.countsProcesses });
  return {
    name: engine.program,
    confines: true,
    inside: () => confinedPlaces,
    openBridge: (_host, accept, signal) => openStreamBridge(containers, images.bridge, accept, signal),
    invocation(host, launch) {
      const proxy = launch.bridge ? proxyEnvironment(launch.env.JAVA_TOOL_OPTIONS) : {};
      const secrets = Object.entries(launch.secretEnv ?? {}).filter(([name]) => !(name in proxy));
      const secretNames = secrets.map(([name]) => name);
      const script = `${setLimits} || exit\n${launch.ledger ? 'exec "$@"' : commandScript}`;
      const invocation = containers.invocation({
        image: images.command,
        beside: launch.bridge,
        options: [
          ...[...accountFiles, ...workspaceMounts(host, launch)].map(mountOption),
          ...[`--workdir=${confinedPlaces.work}`, ...variableOptions({ ...launch.env, ...proxy }, secretNames)],
        ],
        // With -p, bash takes no start-up file, option or function from the repository's variables.
        argv: ["/bin/bash", "--norc", "-p", "-c", script, "bash", ...launch.argv],
      });
      return { ...invocation, env: { ...invocation.env, ...Object.fromEntries(secrets) } };
    },
  };
}
