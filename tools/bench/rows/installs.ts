import { once } from "node:events";
import { mkdirSync, watch } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { createRepository } from "../../../test/git/sample-repository.ts";
import * as sample from "../../../test/journeys/sample.ts";
import { call } from "../../../test/scripted-model/replies.ts";
import { taskOf, writesFiles } from "../../../test/world/script.ts";
import type { Figure } from "../figure.ts";
import { planOf, solutionOf, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";

/**
 * An install shows as a download of the one dependency. Every task breaks its own copy of it, and every test imports
 * it, so the run gets ready only if no task could alter what the others were given.
 */
export async function installs(main: string) {
  const tarball = await emptyPackage();
  let downloads = 0;
  const registry = createServer(({ url }, response) => {
    if (url !== "/pad.tgz") return response.writeHead(404).end("{}");
    downloads++;
    response.end(tarball);
  }).listen(0, "127.0.0.1");
  await once(registry, "listening");
  const host = `127.0.0.1:${registry.address().port}`;

  const implementer = (conversation) => [
    call("run", { command: "echo 'throw 1' > node_modules/pad/index.js" }),
    ...writesFiles(solutionOf(taskOf(conversation), 'import "pad";\n')),
  ];
  const scene = { main, files: projectUsing(host), model: { planner: submits(planOf(5)), implementer } };

  return inWorld({ ...scene, env: { PLANFIRST_SETUP_HOSTS: host } }, async (world): Promise<Figure[]> => {
    const workspaces = new Set<string>();
    const directory = join(world.settings.PLANFIRST_DATA_DIR, "workspaces");
    mkdirSync(directory, { recursive: true });
    const watcher = watch(directory, (_, name) => {
      if (name?.startsWith("workspace-")) workspaces.add(name);
    }).unref();
    await implement(world, (await plan(world)).pull);
    watcher.close();
    const baseline = { what: "workspaces", value: workspaces.size };
    return [{ what: "Installs in a five-task run", unit: "", value: downloads, baseline, limit: { atMost: 1 } }];
  }).finally(() => registry.close().closeAllConnections());
}

function projectUsing(host: string) {
  const root = { name: "greeter", dependencies: { pad: "1.0.0" } };
  const packages = { "": root, "node_modules/pad": { version: "1.0.0", resolved: `http://${host}/pad.tgz` } };
  return {
    ...sample.files,
    ".npmrc": `registry=http://${host}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    "package.json": JSON.stringify({ ...root, type: "module" }),
    "package-lock.json": JSON.stringify({ name: root.name, lockfileVersion: 3, packages }),
  };
}

async function emptyPackage() {
  const source = await createRepository({ "package.json": '{"name":"pad","version":"1.0.0"}', "index.js": "" });
  const options = { cwd: source.directory, encoding: "buffer", stripFinalNewline: false } as const;
  return (await execa("git", ["archive", "--format=tgz", "--prefix=package/", "HEAD"], options).finally(source.remove))
    .stdout;
}
