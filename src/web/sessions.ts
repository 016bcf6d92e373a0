import { hkdfSync } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { EncryptJWT, jwtDecrypt } from "jose";
import { z } from "zod";
import { originOf } from "./router.ts";

const HOUR = 3_600;

/** What a browser can be given to hold, and for how many seconds. None of them passes for another. */
const kinds = {
  /** As long as GitHub's token for a person lasts. */
  person: { seconds: 8 * HOUR, schema: z.object({ login: z.string(), token: z.string() }) },
  operator: { seconds: 30 * 24 * HOUR, schema: z.object({}) },
  link: { seconds: HOUR / 4, schema: z.object({}) },
  "sign-in": {
    seconds: HOUR / 4,
    schema: z.object({ state: z.string(), verifier: z.string(), redirectUri: z.string(), next: z.string() }),
  },
};

type Kind = keyof typeof kinds;
type Contents<K extends Kind> = z.infer<(typeof kinds)[K]["schema"]>;

/** Encrypted cookies. Their key follows from the App's, so all servers share it, and a new one signs everybody out. */
export class Sessions {
  readonly #key: Uint8Array;

  constructor(appKey: string) {
    this.#key = new Uint8Array(hkdfSync("sha256", appKey, "", "planfirst sessions", 32));
  }

  /** Whoever opens it within a quarter of an hour is the operator. */
  async operatorLink(root: string): Promise<string> {
    return `${root}/operator/${await this.#seal("link", {})}`;
  }

  async isOperatorLink(token: string): Promise<boolean> {
    return (await this.#open("link", token)) !== null;
  }

  async set<K extends Kind>(c: Context, kind: K, contents: Contents<K>): Promise<void> {
    const secure = originOf(c).startsWith("https:");
    const options = { httpOnly: true, sameSite: "Lax", secure, maxAge: kinds[kind].seconds } as const;
    setCookie(c, `planfirst-${kind}`, await this.#seal(kind, contents), options);
  }

  get<K extends Kind>(c: Context, kind: K): Promise<Contents<K> | null> {
    return this.#open(kind, getCookie(c, `planfirst-${kind}`) ?? "");
  }

  delete(c: Context, kind: Kind): void {
    deleteCookie(c, `planfirst-${kind}`);
  }

  #seal<K extends Kind>(kind: K, contents: Contents<K>): Promise<string> {
    return new EncryptJWT(contents)
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .setAudience(kind)
      .setExpirationTime(`${kinds[kind].seconds}s`)
      .encrypt(this.#key);
  }

  async #open<K extends Kind>(kind: K, sealed: string): Promise<Contents<K> | null> {
    const opened = await jwtDecrypt(sealed, this.#key, { audience: kind }).catch(() => null);
    return (kinds[kind].schema.safeParse(opened?.payload).data as Contents<K> | undefined) ?? null;
  }
}
