import { chmod } from "node:fs/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { createBubblewrap, systemPaths } from "../../src/sandbox/bubblewrap.ts";
import { onEachThatConfines, useBackEnd } from "./back-ends.ts";

const limits = { memoryMb: 1024, processes: 40 };

onEachThatConfines(
  ({ open }) => {
    test("a process gets memory up to the limit and no more", async () => {
      const { run } = await open();
      const allocate = (megabytes: number) => run(`dd if=/dev/null of=/dev/null bs=${megabytes}M count=1 conv=sync`);
      expect(await allocate(100)).toMatchObject({ exitCode: 0 });
      const namesLimit = expect.stringMatching(/memory exhausted.*1024 MB.*PLANFIRST_MAX_MEMORY_MB/s);
      expect(await allocate(1100)).toMatchObject({ exitCode: 1, output: namesLimit });
    });

    test("temporary files, which are memory too, have the same limit", async () => {
      const sizes = await (await open()).sh("df --output=size -BM /tmp /dev/shm");
      expect(sizes.match(/\d+M$/gm)).toEqual(["1024M", "1024M"]);
    });

    test("a file cannot grow past 4 GiB", async () => {
      const { run } = await open();
      expect((await run("truncate -s 1G sparse")).exitCode).toBe(0);
      expect((await run("truncate -s 5G sparse; exit")).output).toMatch(/File size limit exceeded|File too large/);
    });

    test("a command cannot raise its limits", async () => {
      const { sh } = await open();
      expect(await sh("ulimit -Hd; ulimit -d 1048577 2>/dev/null || echo refused")).toBe("1048576\nrefused\n");
    });

    test("address space that is only reserved, as WebAssembly, Java and Go do, does not count", async () => {
      const { run } = await open();
      expect(await run("node -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 })'")).toMatchObject({
        exitCode: 0,
      });
    });
  },
  { limits },
);

const startMany = "for n in $(seq 50); do sleep 60 & echo $n; done";

describe("the processes in bubblewrap", () => {
  const { open, newDirectory } = useBackEnd("bubblewrap", { limits });

  test("a command cannot raise the limit", async () => {
    expect(await (await open()).sh("ulimit -Hu; ulimit -u 41 2>/dev/null || echo refused")).toBe("40\nrefused\n");
  });

  test("a command starts processes up to the limit and no more", async () => {
    const directory = await newDirectory();
    await chmod(directory, 0o755);
    const launcher = await createBubblewrap(systemPaths(), directory, limits);
    const host = { work: directory, home: directory, tmp: directory, trustedGit: directory, objects: directory };
    const start = ["/bin/sh", "-c", startMany];
    const launch = { argv: start, env: { PATH: "/usr/bin:/bin" }, readOnly: true, trustedGit: false };
    const [file, ...args] = launcher.hostProcess(host, launch).argv;
    // Linux does not limit root's processes.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    const { stdout, stderr } = await execa(file, args, { ...user, cwd: "/", lines: true, reject: false });
    expect(stderr.join("\n")).toMatch(/fork/i);
    expect(stdout.length).toBeGreaterThan(30);
    expect(stdout.length).toBeLessThan(40);
  });
});

describe("the processes in a container", () => {
  const { open } = useBackEnd("container", { limits });

  test("a command starts processes up to the limit and no more, even as root", async () => {
    const { output } = await (await open()).run(`sh -c '${startMany}'`);
    expect(output).toMatch(/\n30\n.*fork/is);
    expect(output).not.toContain("\n40\n");
  });
});
