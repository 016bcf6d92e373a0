// What a confined command finds where, whichever back end confines it.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Launch, Places } from "./launcher.ts";

export type Account = { uid: number; gid: number };

/** A directory or file of the host, and where a command finds it. */
export type Mount = { from: string; to: string; writable?: boolean };

export const confinedPlaces: Places = {
  work: "/workspace",
  home: "/home/sandbox",
  tmp: "/tmp",
  ledger: "/planfirst/ledger",
  objects: "/planfirst/objects",
};

export function workspaceMounts(host: Places, { ledger, readOnly }: Launch): Mount[] {
  const mount = (place: keyof Places, writable: boolean): Mount => ({
    from: host[place],
    to: confinedPlaces[place],
    writable,
  });
  return [mount("objects", false), mount(ledger ? "ledger" : "home", true), mount("work", !readOnly)];
}

/** An account of its own: Java takes the home directory from `passwd`, and PostgreSQL needs an entry there. */
export async function accountMounts(directory: string, { uid, gid }: Account): Promise<Mount[]> {
  const files = { passwd: `sandbox:x:${uid}:${gid}::${confinedPlaces.home}:/bin/bash\n`, group: `sandbox:x:${gid}:\n` };
  return Promise.all(
    Object.entries(files).map(async ([name, text]) => {
      const from = join(directory, `${name}-${uid}-${gid}`);
      await writeFile(from, text);
      return { from, to: `/etc/${name}` };
    }),
  );
}
