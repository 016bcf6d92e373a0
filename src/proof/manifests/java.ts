import { blocksAt } from "../languages.ts";
import { type ManifestPart, script, settings } from "./part.ts";

const pluginElement = /<plugin>.*?(?:<\/plugin>|$)/g;
const testProperty =
  /<(skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory|(?:maven\.test|surefire|failsafe)\.(?![\w.]*version)[\w.]+)>([^<]*)/g;

export function pomParts(text: string): ManifestPart[] {
  const pom = text
    .replace(/<!--[\s\S]*?-->/g, "")
    .replace(/\s/g, "")
    .replace(/<([\w.-]+)\/>/g, "<$1></$1>");
  const plugins = pom.match(pluginElement) ?? [];
  const configurationOf = (name: string): string[] =>
    plugins
      .filter((plugin) => plugin.includes(`>${name}<`))
      .flatMap((plugin) => plugin.match(/<(configuration|executions)>.*?<\/\1>/g) ?? []);
  const outsidePlugins = pom.replace(pluginElement, "");
  return [
    ...settings({
      "maven-surefire-plugin": configurationOf("maven-surefire-plugin"),
      "maven-failsafe-plugin": configurationOf("maven-failsafe-plugin"),
      ...Object.fromEntries([...outsidePlugins.matchAll(testProperty)].map(([, name, value]) => [name, value])),
    }),
    ...[...pom.matchAll(/<module>([^<]*)/g)].map(([, value]) => script(`module ${value}`, value)),
  ];
}

/** The start of a block or statement about the test task, in Groovy or Kotlin. */
const testTask = String.raw`(?<![\w.])(?:(?:tasks\.)?test(?=\s*[{.])|(?:tasks\.)?(?:withType|named|getByName)\s*[(<]\s*["']?[Tt]est\b|tasks\[["']test\b|gradle\.startParameter\b)`;
const testBlock = new RegExp(String.raw`${testTask}[^{\n]{0,200}\{`, "g");
const testStatement = new RegExp(String.raw`${testTask}[^{\n]{0,200}$`, "gm");

export function gradleParts(text: string): ManifestPart[] {
  const code = text.replace(/^[ \t]*\/\/.*/gm, "");
  const statements = [...blocksAt(code, testBlock).map((block) => block.text), ...(code.match(testStatement) ?? [])];
  return settings({ test: statements.map((statement) => statement.replace(/\s/g, "")) });
}
