import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { createRepository } from "../git/sample-repository.ts";

/** An npm registry on loopback for one test. `sources` has the text of `index.js` for each `name@version`. */
export async function aRegistry(sources: Record<string, string>) {
  const state = { down: false, downloads: 0 };
  const server = createServer(({ url: path }, response) => {
    const name = path.slice(1);
    const versions = releases.filter((release) => release.name === name);
    const tarball = releases.find(({ dist }) => dist.tarball === url + path)?.tarball;
    if (state.down || (!tarball && versions.length === 0)) return response.writeHead(404).end("{}");
    if (tarball) state.downloads++;
    if (tarball) return response.end(tarball);
    response.setHeader("content-type", "application/json").end(
      JSON.stringify({
        name,
        "dist-tags": { latest: versions.at(-1).version },
        versions: Object.fromEntries(versions.map(({ version, dist }) => [version, { name, version, dist }])),
      }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;

  const releases = await Promise.all(
    Object.entries(sources).map(async ([id, source]) => {
      const [name, version] = id.split("@");
      const tarball = await pack({
        "package.json": JSON.stringify({ name, version, type: "module", main: "index.js" }),
        "index.js": source,
      });
      const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      return { name, version, tarball, dist: { tarball: `${url}/${name}/-/${name}-${version}.tgz`, integrity } };
    }),
  );

  /** The files of a project that depends on one release, and that talks to this registry alone. */
  function projectUsing(name: string, version: string) {
    const { dist } = releases.find((release) => release.name === name && release.version === version);
    const root = { name: "shop", dependencies: { [name]: `^${version}` } };
    const packages = {
      "": root,
      [`node_modules/${name}`]: { version, resolved: dist.tarball, integrity: dist.integrity },
    };
    return {
      ".npmrc": `registry=${url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
      "package.json": `${JSON.stringify({ ...root, type: "module" }, null, 2)}\n`,
      "package-lock.json": `${JSON.stringify({ name: "shop", lockfileVersion: 3, requires: true, packages }, null, 2)}\n`,
    };
  }
  return { state, projectUsing, host: new URL(url).host };
}

async function pack(files: Record<string, string>) {
  const { directory, remove } = await createRepository(files);
  const args = ["archive", "--format=tgz", "--prefix=package/", "HEAD"];
  const { stdout } = await execa("git", args, { cwd: directory, encoding: "buffer", stripFinalNewline: false });
  await remove();
  return stdout;
}
