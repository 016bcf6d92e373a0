import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { aFolder, aGitHub, aJwt, git, refusal } from "../fixture.ts";

test("a JWT must be the app's, in date, and used on the app's own routes", async () => {
  const { standIn, repo, client, jwt, app } = await aGitHub();
  const now = Math.floor(Date.now() / 1000);
  const otherKey = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });
  const wrong = [{ iss: 1 }, { exp: now - 1 }, { exp: now + 3600 }, { iat: now + 300 }].map((claims) =>
    aJwt(standIn, claims),
  );
  for (const token of [...wrong, aJwt(standIn, {}, otherKey)]) {
    await expect(client(token).apps.getAuthenticated()).rejects.toMatchObject(refusal(401));
  }
  await expect(jwt.repos.get(repo)).rejects.toMatchObject(refusal(401));
  await expect(app.apps.getAuthenticated()).rejects.toMatchObject(refusal(401));
  await expect(app.users.getAuthenticated()).rejects.toMatchObject(refusal(403));
});

test("a narrowed token can do only what it asked for, and cannot ask for more than the app has", async () => {
  const { repo, client, mint } = await aGitHub();
  const reader = client(await mint({ permissions: { contents: "read" } }));
  await reader.repos.listBranches(repo);
  await expect(reader.git.createBlob({ ...repo, content: "" })).rejects.toMatchObject(refusal(403, "not accessible"));
  await expect(reader.issues.create({ ...repo, title: "Idea" })).rejects.toMatchObject(refusal(403));
  await expect(mint({ permissions: { workflows: "write" } })).rejects.toMatchObject(refusal(422));
  await expect(mint({ repository_ids: [1] })).rejects.toMatchObject(refusal(422));
});

test("expiry ends the app's tokens, and leaves people's and new ones working", async () => {
  const { standIn, repo, app, maintainer, client, mint } = await aGitHub();
  standIn.faults.expireTokens();
  await expect(app.repos.get(repo)).rejects.toMatchObject(refusal(401, "Bad credentials"));
  expect(standIn.requests.at(-1)).toMatchObject({ actor: "app", status: 401 });
  await maintainer.repos.get(repo);
  await client(await mint()).repos.get(repo);
});

test("anyone reads the repository, and nobody writes without a token", async () => {
  const { repo, client } = await aGitHub();
  expect((await client().repos.get(repo)).data.default_branch).toBe("trunk");
  await expect(client().issues.create({ ...repo, title: "Idea" })).rejects.toMatchObject(refusal(401));
  await expect(client().repos.get({ ...repo, repo: ".github" })).rejects.toMatchObject(refusal(404));
});

test("the permission route folds roles into admin, write and read", async () => {
  const { standIn, repo, app } = await aGitHub();
  const read = (username: string) => app.repos.getCollaboratorPermissionLevel({ ...repo, username });
  for (const [level, permission] of Object.entries({
    admin: "admin",
    maintain: "write",
    triage: "read",
    none: "read",
  })) {
    standIn.setPermission("reviewer", level);
    expect((await read("reviewer")).data.permission).toBe(permission);
  }
  await expect(read("nobody")).rejects.toMatchObject(refusal(404));
  expect(() => standIn.setPermission("nobody", "write")).toThrow('no person "nobody"');
});

test("a page holds 30 items, or at most 100, and links to the next", async () => {
  const { repo, maintainer } = await aGitHub();
  const labels = Array.from({ length: 101 }, (_, index) => `label ${index}`);
  for (const name of labels) await maintainer.issues.createLabel({ ...repo, name });
  const list = maintainer.issues.listLabelsForRepo;
  expect((await list(repo)).data).toHaveLength(30);
  expect((await list({ ...repo, per_page: 500 })).data).toHaveLength(100);
  expect((await maintainer.paginate(list, repo)).map(({ name }) => name)).toEqual(labels);
});

test("an injected failure meets the app alone, and loses either the request or only its reply", async () => {
  const { standIn, repo, app, maintainer } = await aGitHub();
  const route = "POST /repos/{owner}/{repo}/issues";
  standIn.faults.failNext({ route, status: 403, headers: { "retry-after": "2" }, times: 2 });
  standIn.faults.failNext({ route, status: 502, afterWrite: true });
  const create = (title: string, by = app) => by.issues.create({ ...repo, title });

  await create("person", maintainer);
  const limited = { ...refusal(403, "secondary rate limit"), response: { headers: { "retry-after": "2" } } };
  await expect(create("lost")).rejects.toMatchObject(limited);
  await expect(create("lost")).rejects.toMatchObject(limited);
  await expect(create("kept")).rejects.toMatchObject(refusal(502));
  expect(standIn.requests.at(-1)).toMatchObject({
    actor: "app",
    route,
    write: true,
    body: { title: "kept" },
    status: 502,
  });
  await create("fine");
  expect((await app.issues.listForRepo(repo)).data.map(({ title }) => title)).toEqual(["fine", "kept", "person"]);
  expect(() => standIn.faults.failNext({ route: "POST /issues", status: 502 })).toThrow("no route");
});

test("an empty repository answers 409 until its first file", async () => {
  const empty = await aFolder();
  await git(empty, "init", "--initial-branch=trunk");
  const { repo, maintainer, headOf } = await aGitHub(empty);
  await expect(headOf("trunk")).rejects.toMatchObject(refusal(409, "empty"));
  const { data } = await maintainer.repos.createOrUpdateFileContents({ ...repo, path: "a", message: "A", content: "" });
  expect(await headOf("trunk")).toBe(data.commit.sha);
});
