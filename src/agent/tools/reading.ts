import type { Files } from "../../git/files.ts";
import type { Tool } from "../tool.ts";
import { listFilesTool } from "./list-files.ts";
import { readFileTool } from "./read-file.ts";
import { searchTool } from "./search.ts";

export function readingTools(files: Files): Tool[] {
  return [listFilesTool(files), readFileTool(files), searchTool(files)];
}
