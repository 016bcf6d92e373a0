// A server of one's own, which loads the installed package's app function.
import planfirst from "planfirst";
import { Probot, Server } from "probot";

const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_API_URL, HOST, PORT } = process.env;
const server = new Server({
  host: HOST,
  port: Number(PORT),
  Probot: Probot.defaults({ appId: APP_ID, privateKey: PRIVATE_KEY, secret: WEBHOOK_SECRET, baseUrl: GITHUB_API_URL }),
});
await server.load(planfirst);
await server.start();
