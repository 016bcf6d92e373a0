import type { SandboxSettings } from "../../config/sandbox-settings.ts";

export type SandboxProgress =
  | { kind: "looking" }
  | { kind: "ready"; name: string; confines: boolean }
  | { kind: "missing"; reason: string; command: string | null };

type Machine = { platform: NodeJS.Platform; isRoot: boolean; has(program: string): boolean };

const INSTALLERS = [
  ["apt-get", "install"],
  ["dnf", "install"],
  ["zypper", "install"],
  ["pacman", "-S"],
  ["apk", "add"],
] as const;

/** The one command that installs a sandbox on a machine where none works. Null if installing would not help. */
export function installCommand(wanted: SandboxSettings["wanted"], { platform, isRoot, has }: Machine): string | null {
  const bubblewrap = platform === "linux" && ["auto", "bubblewrap"].includes(wanted) && !has("bwrap");
  const podman = ["auto", "container"].includes(wanted) && !has("podman") && !has("docker");
  if (platform === "darwin" && podman) return "brew install podman && podman machine init --now";
  const installer = INSTALLERS.find(([program]) => has(program));
  if (!installer || !(bubblewrap || podman)) return null;
  return [...(isRoot ? [] : ["sudo"]), ...installer, bubblewrap ? "bubblewrap" : "podman"].join(" ");
}
