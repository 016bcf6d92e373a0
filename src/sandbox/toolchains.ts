import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { utf8Locale } from "../git/run-git.ts";

/** The compilers and package managers of an image, or those that the host has outside its system directories. */
export type Toolchains = {
  /** Files and directories that a confined command may read. */
  paths: string[];
  /** The directories of PATH, in order. */
  searchPath: string[];
  /** One that exists there, and has UTF-8. */
  locale: string;
  /** What tools need to find their own files and certificates, now that HOME is somewhere else. */
  env: Record<string, string>;
};

export type HostMachine = { home: string; nodePath: string; env: NodeJS.ProcessEnv };

const systemSearchPath = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** `variable` overrides `root`, and is passed on. */
const versionManagers = [
  { variable: "PYENV_ROOT", root: ".pyenv", bins: ["shims", "bin"] },
  { variable: "RBENV_ROOT", root: ".rbenv", bins: ["shims", "bin"] },
  { variable: "RUSTUP_HOME", root: ".rustup", bins: [] },
  { variable: "GOROOT", root: "/usr/local/go", bins: ["bin"] },
  { variable: "JAVA_HOME", root: ".sdkman/candidates/java/current", bins: ["bin"] },
];

/** Programs only. Their parents, such as `.cargo` and `.local`, also hold credentials. */
const binDirectories = [".cargo/bin", "go/bin", ".bun/bin", ".deno/bin"];
const installations = [
  ...[".nvm/versions", ".asdf/installs", ".local/share/mise/installs", ".sdkman/candidates", "/opt/hostedtoolcache"],
  ...[".local/share/uv/python", ".local/share/uv/tools", ".local/share/pipx/venvs", ".local/share/pypoetry/venv"],
  ...[".local/bin/uv", ".local/bin/uvx", ".local/bin/poetry", ".local/bin/pipenv"],
  ...["/nix/store", "/home/linuxbrew/.linuxbrew/Cellar", "/home/linuxbrew/.linuxbrew/opt"],
  ...["/home/linuxbrew/.linuxbrew/lib", "/home/linuxbrew/.linuxbrew/bin"],
];

const certificateVariables = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE"],
  ...["REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"],
];

export function findToolchains(host: HostMachine): Toolchains {
  const locate = (path: string): string => (isAbsolute(path) ? path : join(host.home, path));
  const managers = versionManagers
    .map((manager) => ({ ...manager, root: locate(host.env[manager.variable] || manager.root) }))
    .filter(({ root }) => existsSync(root));
  const certificates = certificateVariables
    .map((variable) => ({ variable, root: host.env[variable] ?? "" }))
    .filter(({ root }) => isAbsolute(root) && existsSync(root));
  const located = [...managers, ...certificates];
  const ownBins = binDirectories.map(locate);
  const node = nodeInstallation(host.nodePath);

  // The server's own node_modules/.bin, which `npm start` adds, would stand in for tools that a repository lacks.
  const hostPath = (host.env.PATH ?? "").split(":").filter((bin) => isAbsolute(bin) && !bin.includes("/node_modules/"));
  const managerBins = managers.flatMap(({ root, bins }) => bins.map((bin) => join(root, bin)));
  const nodeBin = node.length > 0 ? [dirname(host.nodePath)] : [];
  const paths = existing([...node, ...located.map(({ root }) => root), ...ownBins, ...installations.map(locate)]);
  return {
    paths: paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path))),
    searchPath: existing([...nodeBin, ...hostPath, ...managerBins, ...ownBins, ...systemSearchPath]),
    locale: utf8Locale,
    env: Object.fromEntries(located.map(({ variable, root }) => [variable, root])),
  };
}

export function isWithin(directory: string, path: string): boolean {
  return relative(directory, path).split("/")[0] !== "..";
}

/** The running Node, wherever it was installed, without the prefix's `etc/npmrc`. */
function nodeInstallation(nodePath: string): string[] {
  const bin = dirname(nodePath);
  if (systemSearchPath.includes(bin)) return [];
  return basename(bin) === "bin" ? ["bin", "lib", "include"].map((part) => join(dirname(bin), part)) : [nodePath];
}

function existing(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => existsSync(path));
}
