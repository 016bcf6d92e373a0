import { expect, test } from "vitest";
import { installCommand } from "../../src/cli/setup.ts";

test.each([
  ["auto", "linux", "apt-get", false, "sudo apt-get install bubblewrap"],
  ["auto", "linux", "pacman docker", true, "pacman -S bubblewrap"],
  ["auto", "linux", "apt-get bwrap", false, "sudo apt-get install podman"],
  ["container", "linux", "dnf", false, "sudo dnf install podman"],
  ["auto", "darwin", "", false, "brew install podman && podman machine init --now"],
  ["auto", "darwin", "docker", false, null],
  ["bubblewrap", "linux", "apt-get bwrap", false, null],
  ["auto", "linux", "", false, null],
])("%s on %s with %j, root %s: %s", (wanted, platform, programs, isRoot, command) => {
  const has = (program: string) => programs.split(" ").includes(program);
  expect(installCommand(wanted, { platform, isRoot, has })).toBe(command);
});
