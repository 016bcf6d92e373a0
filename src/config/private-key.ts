import { createPrivateKey } from "node:crypto";
import { z } from "zod";

/** The App's key as PKCS#8, from either setting. */
export function readPrivateKey(
  { PRIVATE_KEY: inline, PRIVATE_KEY_PATH: path }: Record<string, string | undefined>,
  readFile: (path: string) => string,
): { pem: string } | { problem: string } {
  const fix = "Generate a private key on your GitHub App's settings page";
  if (inline) {
    return asPem(inline) ?? { problem: `PRIVATE_KEY is not an RSA private key. ${fix}, and give the whole .pem file.` };
  }
  if (!path) return { problem: `PRIVATE_KEY or PRIVATE_KEY_PATH is not set. ${fix}, and give its text or its path.` };
  try {
    return (
      asPem(readFile(path)) ?? { problem: `PRIVATE_KEY_PATH names a file that is not an RSA private key. ${fix}.` }
    );
  } catch (error) {
    const cause = z.object({ code: z.string() }).safeParse(error).data?.code ?? "unknown cause";
    return {
      problem: `PRIVATE_KEY_PATH names a file that cannot be read (${cause}). Check the path and its permissions.`,
    };
  }
}

/** Hosts that cannot hold a line break in a variable are given the key with `\n`, with spaces, or in base64. */
function asPem(text: string): { pem: string } | null {
  const armoured = text.includes("-----") ? text : Buffer.from(text, "base64").toString();
  const [, label, body] = /-----BEGIN ([A-Z ]+)-----(.*?)-----END/s.exec(armoured) ?? [];
  if (!label || !body) return null;
  try {
    const key = createPrivateKey(
      `-----BEGIN ${label}-----\n${body.replace(/\\[nr]|\s/g, "")}\n-----END ${label}-----\n`,
    );
    return key.asymmetricKeyType === "rsa" ? { pem: key.export({ type: "pkcs8", format: "pem" }).toString() } : null;
  } catch {
    return null;
  }
}
