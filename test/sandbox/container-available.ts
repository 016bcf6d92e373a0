import { execa } from "execa";

/** `.ci/make-test-image` makes the image. */
export const testContainer = {
  engine: (process.env.PLANFIRST_CONTAINER_ENGINE ?? "podman") as "podman" | "docker",
  image: "localhost/planfirst-test",
};

const probe = await execa(testContainer.engine, ["image", "inspect", testContainer.image], { reject: false });

/** Why the container sandbox cannot be tested on this machine, or null if it can. */
export const containerMissing: string | null = probe.failed
  ? `${testContainer.engine} has no test image (${probe.stderr || probe.code}). .ci/make-test-image makes one.`
  : null;
