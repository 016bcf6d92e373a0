import { expect, test } from "vitest";
import { isOnGitHub } from "../../src/github/images.ts";

test.each([
  ["https://private-user-images.githubusercontent.com/1/2.png?jwt=a", "https://api.github.com", true],
  ["https://media.git.example/user/1/files/2", "https://git.example/api/v3", true],
  ["https://camo.githubusercontent.com/1", "https://api.github.com", false],
  ["https://user-images.githubusercontent.com.evil.example/1", "https://api.github.com", false],
  ["https://user-images.githubusercontent.com@evil.example/1", "https://api.github.com", false],
  ["http://user-images.githubusercontent.com/1", "https://api.github.com", false],
  ["/relative.png", "https://api.github.com", false],
])("%s with the API at %s is GitHub's own: %s", (link, apiUrl, expected) => {
  expect(isOnGitHub(link, apiUrl)).toBe(expected);
});
