import { expect, test } from "vitest";
import { parseCommand } from "../../src/run/parse-command.ts";

test.each([
  ["/plan", { verb: "bare" }],
  ["  /PLAN Status\r\n", { verb: "status" }],
  ["/plan stop.", { verb: "stop" }],
  ["<!-- a template -->\n/plan help", { verb: "help" }],
  ["/plan retry", { verb: "retry", targets: [], remark: "" }],
  ["/plan retry t03: use a map\nand sort", { verb: "retry", targets: ["T3"], remark: "use a map\nand sort" }],
  ["/plan skip T2 not needed", { verb: "skip", targets: ["T2"], remark: "not needed" }],
  ["/plan skip T1, t2 and T4: too slow", { verb: "skip", targets: ["T1", "T2", "T4"], remark: "too slow" }],
  ["/plan skip T1 T2 covers it", { verb: "skip", targets: ["T1"], remark: "T2 covers it" }],
  ["/plan accept verification", { verb: "accept", targets: ["Verification"] }],
])("%j is a command", (body, command) => {
  expect(parseCommand(body)).toMatchObject(command);
});

test.each(["stop using Redis", "skip the cache", "accept nulls too", "status codes matter", "retrying is wrong"])(
  "/plan %s is feedback",
  (text) => {
    expect(parseCommand(`/plan ${text}`)).toEqual({ verb: "text", text });
  },
);

test.each(["/planet", "Try /plan stop", "> /plan quit", "`/plan quit`", "<!-- /plan quit -->"])(
  "%j is talk",
  (body) => {
    expect(parseCommand(body)).toBeNull();
  },
);
