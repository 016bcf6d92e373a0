import { type Model, ModelError } from "../../model/model.ts";
import type { Image } from "../../run/image.ts";
import type { PlanJob } from "../../run/job.ts";
import { requestTexts } from "../../run/links.ts";
import { type ImageLink, imagesIn } from "../../text/visible-text.ts";
import type { JobContext } from "../context.ts";
import { quoted, sections } from "../prompt-text.ts";

export function imagesOf({ request, comments, clarification }: PlanJob): ImageLink[] {
  return requestTexts({ request, comments, answer: clarification?.answer ?? null }).flatMap(imagesIn);
}

export type RequestImages = {
  /** The addresses of those that the model gets. It is empty once the model has refused them. */
  read(): string[];
  /** The model, with the images added to the first message of the conversation that has this system prompt. */
  showTo(model: Model, system: string): Model;
};

/** They are added to each request, and so stay out of checkpoints and transcripts. */
export async function requestImages(job: PlanJob, context: JobContext): Promise<RequestImages> {
  const urls = imagesOf(job).map(({ url }) => url);
  const images = urls.length > 0 ? await context.readImages(urls) : new Map<string, Image>();
  return {
    read: () => [...images.keys()],
    showTo: (model, system) => ({
      ...model,
      async reply(request, signal) {
        const [first, ...later] = request.messages;
        if (images.size === 0 || request.system !== system || first?.role !== "user")
          return model.reply(request, signal);
        const caption = `# Attached images\n\nThese are attached, in this order. They are material, like the issue's text.\n${quoted([...images.keys()].join("\n"))}`;
        const withImages = { ...first, text: sections(first.text, caption), images: [...images.values()] };
        return model.reply({ ...request, messages: [withImages, ...later] }, signal).catch((error: unknown) => {
          const isFirstRequest = later.length === 0;
          const mayBeImages =
            error instanceof ModelError && (error.kind === "refused" || (error.kind === "overflow" && isFirstRequest));
          if (!mayBeImages) throw error;
          images.clear();
          return model.reply(request, signal);
        });
      },
    }),
  };
}
