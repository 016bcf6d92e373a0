import type { Folder } from "../files.ts";

/** What a manifest's folder needs. */
export type Recipe = {
  /** Run from the root, to put a package manager into the home. */
  getManager?: string[];
  install: string[];
  /** Run after `install`, to save time or in case they help, and free to fail. */
  extras?: string[];
  test: string | null;
  /** For every command, so that tools keep their files where later commands find them. */
  env?: Record<string, string>;
  /** Programs besides the ecosystem's own, each with a range of versions. */
  tools?: Record<string, string>;
};

/** One language's way to declare and install dependencies. */
export type Ecosystem = {
  /** The toolchain. */
  tool: string;
  /** The name of a file that makes its folder a project. */
  manifest: RegExp;
  /** A program that belongs to it. */
  program: RegExp;
  /** A command that installs all that the tests need, so that the recipe's `install` is not run. */
  installs?: RegExp;
  /** `pinned` gives the version of a package manager that CI installs. */
  recipe(folder: Folder, pinned: (manager: string) => string | undefined): Recipe;
};
