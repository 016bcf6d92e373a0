import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createApp } from "../src/app.js";
import { openStore } from "../src/store.js";

export function newFile() {
  return join(mkdtempSync(join(tmpdir(), "links-")), "links.json");
}

export function startApp({ file = newFile(), ...options } = {}) {
  const handle = createApp({ store: openStore(file), ...options });
  return {
    file,
    create: (body) => handle({ method: "POST", path: "/api/links", body }),
    list: () => handle({ method: "GET", path: "/api/links" }).body,
    remove: (code) => handle({ method: "DELETE", path: `/api/links/${code}` }),
    follow: (code) => handle({ method: "GET", path: `/${code}` }),
  };
}
