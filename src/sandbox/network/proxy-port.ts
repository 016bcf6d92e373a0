/** On a confined command's own loopback. Each back end has a bridge that leads from there to the server's proxy. */
export const proxyAddress = { host: "127.0.0.1", port: 31280 };

/** For one command. Each takes up to two of the server's own descriptors. */
export const maxConnections = 256;

/** Points programs at the port, for loopback too: a registry that the operator names may be there. */
export function proxyEnvironment(javaOptions = ""): Record<string, string> {
  const { host, port } = proxyAddress;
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
