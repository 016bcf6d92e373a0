export const aManifest = (webhookUrl: string) => ({
  url: "https://example.com",
  hook_attributes: { url: webhookUrl },
  redirect_url: "https://example.com/back",
});

/** Posts a manifest and presses the button, as a browser would. Gives the URL to which GitHub then sends it. */
export async function createApp(origin: string, action: string, manifest: object): Promise<URL> {
  const post = (path: string, fields: Record<string, string>) =>
    fetch(new URL(path, origin), { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });
  const page = await (await post(action, { manifest: JSON.stringify(manifest) })).text();
  const [, registration] = /name="registration" value="(\d+)"/.exec(page) ?? [];
  if (!registration) throw new Error(page);
  return new URL((await post("/settings/apps", { registration })).headers.get("location") ?? "");
}
