import { found } from "../http/refusal.ts";
import { type Call, created, type Reply, route } from "../http/route.ts";
import { appJson, userJson } from "../json/accounts.ts";

function convert({ hub, param }: Call): Reply {
  const registration = found(
    hub.registrations.find(({ code, expiresAt }) => code === param("code") && expiresAt > Date.now()),
  );
  registration.code = null;
  return created({
    ...appJson(hub),
    owner: userJson(hub, registration.owner),
    client_secret: hub.oauth.clientSecret,
    webhook_secret: registration.manifest.hook_attributes ? hub.appSecrets.webhookSecret : null,
    pem: hub.appSecrets.privateKey,
  });
}

export const manifestRoutes = [route("POST /app-manifests/{code}/conversions", "anyone", convert)];
