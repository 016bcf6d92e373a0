import { EnvFile } from "../web/setup/env-file.ts";
import { needsSetup } from "../web/setup/needs-setup.ts";
import { ENV_FILE } from "./env-file.ts";

/**
 * Serves the setup page until `.env` is complete and the port is free again. Gives the problems that prevent that.
 * `.env` must not have been loaded yet, or its variables would pass for the environment's, which setup cannot change.
 */
export async function setUp(when: "always" | "if-needed"): Promise<string[]> {
  const file = new EnvFile(ENV_FILE, process.env);
  try {
    if (when === "if-needed" && !needsSetup(file)) return [];
    // Loaded here, so that an ordinary start never pays for it.
    const { serveSetupPage } = await import("./setup-page.ts");
    return await serveSetupPage(file);
  } catch (error) {
    const { code, syscall, message, port } = error as NodeJS.ErrnoException & { port?: number };
    if (!syscall) throw error;
    if (code === "EADDRINUSE")
      return [`Port ${port} is already in use. Stop what listens there, or set PORT to another.`];
    return [`${/^(listen|getaddrinfo)$/.test(syscall) ? "HOST and PORT" : file.path} cannot be used: ${message}`];
  }
}
