// Writes rest.json and webhooks.json: the parts of GitHub's OpenAPI descriptions that the stand-in serves, as plain
// JSON Schema. Run it after adding a route or an event. The packages are too large to be dependencies:
//
//   dir=$(mktemp -d)
//   npm install --prefix "$dir" --ignore-scripts @octokit/openapi@24 @octokit/openapi-webhooks@12
//   npx tsx test/stand-in/schemas/prune.ts "$dir"
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ROUTES } from "../rest/routes.ts";
import { EVENTS } from "../webhooks/events.ts";

type Node = { [key: string]: Node };

const NOISE = /^(description|title|examples?|default|deprecated|readOnly|discriminator|x-.*)$/;

const [installDir] = process.argv.slice(2);
if (!installDir) throw new Error("Name the folder in which the two packages are installed.");

function mapValues(node: object, change: (value: Node) => unknown): Node {
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, change(value)])) as Node;
}

async function open(name: string) {
  const folder = join(installDir as string, "node_modules", "@octokit", name);
  const read = (file: string) => readFile(join(folder, file), "utf8");
  const document: Node = JSON.parse(await read("generated/api.github.com.json"));
  const { version } = JSON.parse(await read("package.json"));
  const $defs: Record<string, unknown> = {};

  function follow(node: Node): Node {
    if (!node.$ref) return node;
    return String(node.$ref)
      .split("/")
      .slice(1)
      .reduce((parent, key) => parent[key] as Node, document);
  }

  function prune(schema: Node): unknown {
    if (Array.isArray(schema)) return schema.map(prune);
    if (typeof schema !== "object" || schema === null) return schema;
    if (schema.$ref) {
      const key = String(schema.$ref).replace(/.*\//, "");
      if (!(key in $defs)) {
        // Claimed first, because a schema may refer to itself.
        $defs[key] = true;
        $defs[key] = prune(follow(schema));
      }
      return { $ref: key };
    }
    const { nullable, properties, ...rest } = schema;
    const kept = Object.fromEntries(Object.entries(rest).filter(([key]) => !NOISE.test(key)));
    const pruned = { ...mapValues(kept, prune), properties: properties && mapValues(properties, prune) };
    return nullable ? { if: { type: "null" }, else: pruned } : pruned;
  }

  /** One entry on each line, so that an update gives a readable diff. */
  async function save(file: string, schemas: Record<string, unknown>): Promise<void> {
    const lines = Object.entries({ ...schemas, ...$defs })
      .map(([key, schema]) => `${JSON.stringify(key)}:${JSON.stringify(schema)}`)
      .sort();
    const text = `{"$comment":"Pruned from @octokit/${name} ${version}. See LICENSE.","$defs":{\n${lines.join(",\n")}\n}}\n`;
    await writeFile(new URL(file, import.meta.url), text);
  }

  const jsonOf = (holder: Node | undefined) => holder && follow(holder).content?.["application/json"]?.schema;
  return { document, follow, prune, jsonOf, save, licence: `@octokit/${name}\n\n${await read("LICENSE")}` };
}

const rest = await open("openapi");
const operations: Record<string, unknown> = {};
for (const { name } of ROUTES) {
  const [method = "", path = ""] = name.split(" ");
  const operation = rest.document.paths?.[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no route ${name}`);
  const query = Object.values(operation.parameters ?? {})
    .map(rest.follow)
    .filter((parameter) => String(parameter.in) === "query")
    .map((parameter) => [parameter.name, rest.prune(parameter.schema as Node)]);
  operations[`${name} query`] = { properties: Object.fromEntries(query), additionalProperties: false };
  const body = rest.jsonOf(operation.requestBody);
  if (body) operations[`${name} body`] = rest.prune(body);
  for (const [status, response] of Object.entries(operation.responses ?? {})) {
    operations[`${name} ${status}`] = rest.prune(rest.jsonOf(response) ?? {});
  }
}
await rest.save("rest.json", operations);

const webhooks = await open("openapi-webhooks");
const payloads = EVENTS.map((event) => {
  const schema = webhooks.jsonOf(webhooks.document.webhooks?.[event.replace(/[._]/g, "-")]?.post?.requestBody);
  if (!schema) throw new Error(`GitHub has no event ${event}`);
  return [`${event} payload`, webhooks.prune(schema)];
});
await webhooks.save("webhooks.json", Object.fromEntries(payloads));

await writeFile(new URL("LICENSE", import.meta.url), `${rest.licence}\n${webhooks.licence}`);
