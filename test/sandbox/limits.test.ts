import { describe, expect, test } from "vitest";
import { useBackEnd } from "./back-ends.ts";

describe("small limits", () => {
  const { open } = useBackEnd("bubblewrap", { limits: { memoryMb: 256, processes: 40 } });

  test("a process gets memory up to the limit and no more", async () => {
    const { run } = await open();
    const allocate = (megabytes: number) => run(`dd if=/dev/null of=/dev/null bs=${megabytes}M count=1 conv=sync`);
    expect(await allocate(100)).toMatchObject({ exitCode: 0 });
    expect(await allocate(300)).toMatchObject({ exitCode: 1, output: expect.stringContaining("memory exhausted") });
  });

  test("temporary files, which are memory too, have the same limit", async () => {
    const sizes = await (await open()).sh("df --output=size -BM /tmp /dev/shm");
    expect(sizes.match(/\d+M$/gm)).toEqual(["256M", "256M"]);
  });

  test("a file cannot grow past 4 GiB", async () => {
    const { run } = await open();
    expect((await run("truncate -s 1G sparse")).exitCode).toBe(0);
    expect((await run("truncate -s 5G sparse; exit")).output).toMatch(/File size limit exceeded|File too large/);
  });

  test("a command cannot raise its limits", async () => {
    const { sh } = await open();
    expect(await sh("ulimit -Hu; ulimit -Hd; ulimit -u 41 2>/dev/null || echo refused")).toBe("40\n262144\nrefused\n");
  });

  test("a command starts processes up to the limit and no more", async ({ skip }) => {
    skip(process.getuid() === 0, "Linux does not limit root's processes");
    const start = `Array.from({ length: 50 }, () => child_process.spawn("sleep", ["60"]).on("error", () => {}))`;
    const count = `node -e 'console.log(${start}.filter(({ pid }) => pid).length); process.exit()'`;
    const started = Number(await (await open()).sh(count));
    expect(started).toBeGreaterThan(10);
    expect(started).toBeLessThan(40);
  });
});

describe("the default limits", () => {
  const { open } = useBackEnd("bubblewrap");

  test.for([
    ["node", "node -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 })'"],
    ["java", "java -version"],
    ["go", "go version"],
  ])("%s starts, although it reserves much address space", async ([program, command], { skip }) => {
    const { run } = await open();
    skip((await run(`command -v ${program}`)).exitCode !== 0, `${program} is not installed`);
    expect(await run(command)).toMatchObject({ exitCode: 0 });
  });
});
