import { expect, test } from "vitest";
import { problemOf, readAppForm, rootOf, trimmedFields } from "../../../src/web/setup/app-form.ts";

const problemWith = (fields: Record<string, string>, apiUrl = "https://api.github.com") =>
  problemOf(readAppForm(trimmedFields(new URLSearchParams({ address: "https://example.com", ...fields }))), apiUrl);

test.each([
  [{ organisation: "example/org" }, "as it is written in its URL"],
  [{ address: "example.com" }, "must be a URL"],
  [{ address: "https://me:secret@example.com" }, "without a password"],
  [{ delivery: "smee", channel: "" }, "smee channel must be a URL"],
  [{ address: "http://localhost:3000" }, "GitHub cannot reach localhost"],
  [{ address: "http://192.168.1.4" }, "GitHub cannot reach"],
  [{ address: "http://[::1]:3000" }, "GitHub cannot reach"],
])("%j is refused", (fields, problem) => {
  expect(problemWith(fields)).toContain(problem);
});

test("an organisation may be pasted with its @, and an Enterprise Server may reach a private address", () => {
  expect(problemWith({ organisation: " @example-org " })).toBeNull();
  expect(problemWith({ address: "http://192.168.1.4" }, "https://github.example.com/api/v3")).toBeNull();
});

test.each(["https://example.com/bot", "https://example.com/bot/", "https://example.com/bot/api/github/webhooks/"])(
  "%s names the same root",
  (address) => expect(rootOf(address)).toBe("https://example.com/bot"),
);
