import { keepStart } from "../text/cut.ts";
import { blankCode, visibleText } from "../text/visible-text.ts";
import type { Intent } from "./intent.ts";
import { compareTimes, type IssueText, type Linked, type Login, type Timestamp } from "./issue.ts";
import type { Comment } from "./snapshot.ts";

export const MAX_LINKS = 5;
export const MAX_LINKED_BYTES = 20_000;

/** An issue or pull request as it is now. */
export type LinkedNow = IssueText & { number: number; editedAt: Timestamp | null; comments: Comment[] };

/** All that people wrote in asking for the plan. */
export function requestTexts({ request, comments, answer }: Pick<Intent, "request" | "comments" | "answer">): string[] {
  const remarks = [...comments, ...(answer ?? [])].map(({ text }) => text);
  return [request.issue.body, request.command?.constraints ?? "", ...remarks];
}

const reference =
  /(?<![\w/&#-])(?:([\w.-]{1,100}\/[\w.-]{1,100})?#|gh-)(\d{1,9})\b|\b(https?:\/\/[^\s/]{1,200}\/[\w.-]{1,100}\/[\w.-]{1,100})\/(?:issues|pull)\/(\d{1,9})\b/gi;

/** The numbers in this repository that the texts refer to outside code, each once and in order. */
export function linkedNumbers(texts: string[], repositoryUrl: string): number[] {
  const isOwn = (repository: string): boolean =>
    `/${repositoryUrl}`.toLowerCase().endsWith(`/${repository.toLowerCase()}`);
  const found = texts.flatMap((text) => [...blankCode(visibleText(text)).matchAll(reference)]);
  const numbers = found.flatMap(([, name, number, url, numberInUrl]) =>
    isOwn(name ?? url ?? repositoryUrl) ? Number(number ?? numberInUrl) : [],
  );
  return [...new Set(numbers)];
}

/** What whoever asked could have read at that time. Of the comments, only the author's and maintainers' count. */
export function frozenLinks(
  numbers: number[],
  read: LinkedNow[],
  at: Timestamp,
  maintainers: ReadonlySet<Login>,
): Pick<Intent, "linked" | "unreadLinks"> {
  const isUnchanged = ({ editedAt }: { editedAt: Timestamp | null }): boolean =>
    !editedAt || compareTimes(editedAt, at) < 0;
  const whole = read.filter(isUnchanged).map(({ number, title, body, author, comments }): Linked => {
    const remarks = comments
      .filter((each) => each.from === "person" && compareTimes(each.createdAt, at) <= 0 && isUnchanged(each))
      .filter(({ by }) => by === author || maintainers.has(by))
      .map(({ by, body }) => ({ by, text: visibleText(body).trim() }));
    return { number, title, author, body: visibleText(body), comments: remarks };
  });
  const tooLong = whole.filter((each) => bytesOf(each) > MAX_LINKED_BYTES);
  return {
    linked: whole.map(shortened),
    unreadLinks: [
      ...read.filter((each) => !isUnchanged(each)).map(({ number }) => ({ number, because: "edited" }) as const),
      ...tooLong.map(({ number }) => ({ number, because: "too-long" }) as const),
      ...numbers.slice(MAX_LINKS).map((number) => ({ number, because: "too-many" }) as const),
    ],
  };
}

function bytesOf({ body, comments }: Linked): number {
  return Buffer.byteLength(body + comments.map(({ text }) => text).join(""));
}

function shortened(linked: Linked): Linked {
  let room = MAX_LINKED_BYTES - Buffer.byteLength(linked.body);
  const comments = linked.comments.filter(({ text }) => {
    room -= Buffer.byteLength(text);
    return room >= 0;
  });
  return { ...linked, body: keepStart(linked.body, MAX_LINKED_BYTES), comments };
}
