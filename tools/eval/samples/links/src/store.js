import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

/** The links in the JSON file at `path`. Each is `{ code, url, custom, createdAt, visits }`. */
export function openStore(path) {
  const stored = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).links : [];
  const links = new Map(stored.map((link) => [link.code, link]));

  // A crash while writing must not leave half a file.
  function save() {
    writeFileSync(`${path}.tmp`, JSON.stringify({ links: [...links.values()] }, null, 2));
    renameSync(`${path}.tmp`, path);
  }

  return {
    all: () => [...links.values()],
    find: (code) => links.get(code),
    add({ code, url, custom, createdAt }) {
      const link = { code, url, custom, createdAt, visits: 0 };
      links.set(code, link);
      save();
      return link;
    },
    countVisit(code) {
      links.get(code).visits += 1;
      save();
    },
    remove(code) {
      const existed = links.delete(code);
      if (existed) save();
      return existed;
    },
  };
}
