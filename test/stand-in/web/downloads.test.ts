import { expect, onTestFinished, test, vi } from "vitest";
import { aGitHub } from "../fixture.ts";

const BYTES = Buffer.of(0x89, 0x50, 0x4e, 0x47);
const headers = { accept: "application/vnd.github.full+json" };
const sources = (html: string) => [...html.matchAll(/<img src="([^"]+)"/g)].map(([, src]) => src);

test("the app reaches an uploaded image only by the link in the HTML, for five minutes", async () => {
  const { standIn, repo, app, appToken, maintainer } = await aGitHub(undefined, { switches: { isPrivate: true } });
  const url = standIn.uploadImage(BYTES, "image/png");
  const issue = { ...repo, issue_number: 1 };
  await maintainer.issues.create({ ...repo, title: "Idea", body: `See ![shot](${url})` });
  await maintainer.issues.createComment({ ...issue, body: `<img width="9" alt="Image" src="${url}" />` });
  expect((await fetch(url, { headers: { authorization: `token ${appToken}` } })).status).toBe(404);
  expect((await fetch(url)).status).toBe(404);
  expect((await app.issues.get(issue)).data).not.toHaveProperty("body_html");

  const posts = [
    (await app.issues.get({ ...issue, headers })).data,
    ...(await app.issues.listComments({ ...issue, headers })).data,
  ];
  const links = posts.flatMap(({ body_html }) => sources(body_html));
  expect(links).toEqual(Array(2).fill(expect.stringMatching(`/1001/\\d+-${url.split("/").at(-1)}\\.png\\?jwt=`)));
  const image = await fetch(links[0]);
  expect([image.headers.get("content-type"), Buffer.from(await image.arrayBuffer())]).toEqual(["image/png", BYTES]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 300_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await fetch(links[0])).status).toBe(404);
});

test("an outside image goes through Camo, and one in code or in a comment is none", async () => {
  const { repo, app, maintainer } = await aGitHub();
  const image = "![a](https://example.com/a.png)";
  await maintainer.issues.create({ ...repo, title: "Idea", body: `${image} \`${image}\` <!-- ${image} -->` });
  const { body_html } = (await app.issues.get({ ...repo, issue_number: 1, headers })).data;
  expect(sources(body_html)).toEqual([expect.stringContaining("https://camo.githubusercontent.com/")]);
  expect(body_html).toContain('data-canonical-src="https://example.com/a.png"');
});
