/** A refusal that whoever asked can act on, such as "src/a.ts is a directory". */
export type FileRefusal = { kind: "refused"; reason: string };

export type FileContent = { kind: "text"; text: string } | { kind: "missing" } | FileRefusal;

export type SearchHit = { path: string; line: number; text: string };

/** A repository's files. Paths are relative to its root and use `/`. */
export interface Files {
  /** Every file at or below `directory` ("" is the root) that git does not ignore, sorted. */
  list(directory: string): Promise<string[]>;
  /** Refuses directories, files that are not UTF-8 text, and files over the size limit. Keeps a byte-order mark. */
  read(path: string): Promise<FileContent>;
  /** Lines that match a regular expression, in text files at or below `directory`. `more` says that `limit` cut the list. */
  search(
    pattern: string,
    directory: string,
    limit: number,
  ): Promise<{ kind: "hits"; hits: SearchHit[]; more: boolean } | FileRefusal>;
}

export interface WritableFiles extends Files {
  /** Creates missing directories, and keeps an existing file's mode. */
  write(path: string, text: string): Promise<{ kind: "written" } | FileRefusal>;
}
