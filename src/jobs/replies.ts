import { z } from "zod";
import { type Feedback, type Reply, replyOutcomes } from "../run/feedback.ts";
import { feedbackId } from "./material.ts";

export const repliesArgument = z
  .array(
    z.object({
      id: z.string().describe("The feedback's id, such as F1."),
      outcome: z.enum(replyOutcomes).describe('"changed" if any of its points led to an edit.'),
      text: z
        .string()
        .describe(
          "Posted in the reviewer's thread. A sentence or two for each of its points, with no greeting or thanks.",
        ),
    }),
  )
  .default([]);

/** The model's replies, by the feedback that they answer, and the ids of the feedback that has none. */
export function matchReplies(
  feedback: Feedback[],
  given: z.output<typeof repliesArgument>,
): { replies: Reply[]; missing: string[] } {
  const matches = feedback.map(({ key }, index) => {
    const id = feedbackId(index);
    return { key, id, reply: given.findLast((reply) => reply.id.trim().toUpperCase() === id) };
  });
  return {
    replies: matches.flatMap(({ key, reply }) =>
      reply ? { feedback: key, outcome: reply.outcome, text: reply.text } : [],
    ),
    missing: matches.flatMap(({ id, reply }) => (reply ? [] : id)),
  };
}
