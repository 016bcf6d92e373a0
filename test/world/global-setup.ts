import { buildServer } from "./build.ts";

export default async function setup(project) {
  const build = await buildServer();
  project.provide("planfirst", build.main);
  return build.remove;
}
