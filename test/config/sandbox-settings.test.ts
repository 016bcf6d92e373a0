import { expect, test } from "vitest";
import { imageName } from "../../src/config/sandbox-settings.ts";

test.each(["node", "python:3.13-slim", "images.example:5000/a_b/c-d:V1", `team/app:1@sha256:${"a".repeat(64)}`])(
  "%s names an image",
  (name) => expect(name).toMatch(imageName),
);

test.each(["", "--privileged", "node 24", "node\n", "a;b", "`a`", "Node", "/image", "dir:/image", "a".repeat(401)])(
  "%j does not",
  (name) => expect(name).not.toMatch(imageName),
);
