// Few programs can use a proxy on a Unix socket, so inside the sandbox a port of its own loopback leads there.

const host = "127.0.0.1";
const port = 31280;

const forwarder = `
const net = require("node:net");
net.createServer({ allowHalfOpen: true }, (client) => {
  const proxy = net.connect({ path: process.argv[1], allowHalfOpen: true });
  client.on("error", () => proxy.destroy()).pipe(proxy).on("error", () => client.destroy()).pipe(client);
}).listen(${port}, "${host}", () => console.log("ready"));`;

/** The forwarder gets no variables, since NODE_OPTIONS is the repository's to set. It ends with the sandbox. */
const startScript = `read -r _ < <(/usr/bin/env -i "$1" -e "$2" "$3" &) || exit; shift 3; exec "$@"`;

/** Starts `argv` once the port leads to `socket`, which is a path inside the sandbox. */
export function behindBridge(socket: string, argv: string[]): string[] {
  return ["/bin/bash", "--norc", "-c", startScript, "bash", process.execPath, forwarder, socket, ...argv];
}

/** Points programs at the port, for loopback too: a registry that the operator names may be there. */
export function proxyEnvironment(javaOptions = ""): Record<string, string> {
  const url = `http://${host}:${port}`;
  const names = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=${host} -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    NODE_USE_ENV_PROXY: "1",
    // Java reads no proxy variable, and Maven reads Java's properties only when told to.
    JAVA_TOOL_OPTIONS: [javaOptions, ...java, "-Daether.connector.http.useSystemProperties=true"].join(" ").trim(),
  };
}
