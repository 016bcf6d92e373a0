import { expect, test } from "vitest";
import { aGitHub, refusal } from "../fixture.ts";
import { aManifest, createApp } from "./create-app.ts";

test("a manifest's code comes back with its state, and gives the credentials once, within an hour", async () => {
  const { standIn, receiver, client, jwt } = await aGitHub();
  const convert = (back: URL) => client().apps.createFromManifest({ code: back.searchParams.get("code") });
  const manifest = aManifest(`${receiver.url}/moved`);

  const back = await createApp(standIn.apiUrl, "/organizations/example-org/settings/apps/new?state=abc", manifest);
  expect(back.href).toMatch(/^https:\/\/example\.com\/back\?code=\w{40}&state=abc$/);
  expect((await convert(back)).data).toMatchObject({
    owner: { login: "example-org" },
    pem: standIn.env.PRIVATE_KEY,
    webhook_secret: standIn.env.WEBHOOK_SECRET,
  });
  await expect(convert(back)).rejects.toMatchObject(refusal(404));
  expect((await jwt.apps.getWebhookConfigForApp()).data.url).toBe(`${receiver.url}/moved`);

  const late = await createApp(standIn.apiUrl, "/settings/apps/new", manifest);
  standIn.registrations[1].expiresAt = Date.now();
  await expect(convert(late)).rejects.toMatchObject(refusal(404));
});

test("a manifest needs a home page and a webhook URL", async () => {
  const { standIn, receiver } = await aGitHub();
  const post = (change: object) =>
    createApp(standIn.apiUrl, "/settings/apps/new", { ...aManifest(receiver.url), ...change });

  await expect(post({ url: undefined })).rejects.toThrow("For 'url'");
  await expect(post({ hook_attributes: { active: true } })).rejects.toThrow("For 'hook_attributes/url'");
});
