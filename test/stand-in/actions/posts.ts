import { z } from "zod";
import { timestamp } from "../git/commits.ts";
import type { Account, Hub, Post } from "../state.ts";

export function bytesUpTo(limit: number): z.ZodString {
  return z.string().refine((text) => Buffer.byteLength(text) <= limit, `is too long (maximum is ${limit} bytes)`);
}

export const Title = z.union([z.string(), z.int().transform(String)]).pipe(z.string().trim().min(1).max(256));
export const Description = z
  .string()
  .refine((text) => [...text].length <= 65_536, "body is too long (maximum is 65536 characters)");
export const ReviewBody = bytesUpTo(262_144);
export const CommentBody = ReviewBody.refine((text) => text.trim() !== "", "Body cannot be blank");

export function newPost(hub: Hub, user: Account, body: string): Post {
  const now = timestamp();
  return { id: hub.nextId(), user, body, createdAt: now, updatedAt: now, editedAt: null, reactions: [] };
}

/** Returns the `changes` of the webhook, or nothing when the text is the same. */
export function editPost(post: Post, body: string): { body: { from: string } } | undefined {
  if (body === post.body) return undefined;
  const from = post.body;
  post.body = body;
  touch(post);
  post.editedAt = post.updatedAt;
  return { body: { from } };
}

export function touch(post: Post): void {
  post.updatedAt = timestamp();
}
