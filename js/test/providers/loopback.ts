import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

/** A provider that gives these replies in turn, and keeps each request. An array is sent as server-sent events. */
export async function loopback(t: TestContext, replies: object[]) {
  // biome-ignore lint/suspicious/noExplicitAny: each test knows its own provider's request.
  const requests: any[] = [];
  const server = createServer(async (request, response) => {
    const reply = replies[requests.push(await json(request)) - 1];
    if (!Array.isArray(reply)) {
      response.writeHead(reply ? 200 : 400, { "content-type": "application/json" }).end(JSON.stringify(reply));
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of reply) {
      const name = event.type ?? event.event_type;
      response.write(`${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
