/** What is wrong with a request for a new link, or null. */
export function problemWith(body) {
  if (typeof body !== "object" || body === null) return "The body must be a JSON object.";
  if (!isWebUrl(body.url)) return "url must be an http or https URL.";
  if (body.alias !== undefined && !isAlias(body.alias)) return "alias must be 4 to 32 letters, digits or hyphens.";
  return null;
}

function isWebUrl(value) {
  return typeof value === "string" && URL.canParse(value) && /^https?:$/.test(new URL(value).protocol);
}

function isAlias(value) {
  return typeof value === "string" && /^[A-Za-z0-9-]{4,32}$/.test(value);
}
