import { execa } from "execa";

// Asked of the machine, not of the app: a fault in the sandbox must fail its tests, and not skip them.
const namespaces = ["--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "--proc", "/proc"];
const probe = await execa("bwrap", [...namespaces, "/usr/bin/setsid", "/usr/bin/prlimit", "true"], { reject: false });

/** Why bubblewrap cannot run on this machine, or null if it can. */
export const bubblewrapMissing: string | null = probe.failed
  ? `bubblewrap does not work here: ${probe.stderr || probe.code}`
  : null;
