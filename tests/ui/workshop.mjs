// An API on loopback whose operations have every shape that a form must handle.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { saved, startUi } from "./support.mjs";

export const HOSTILE = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>`;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

const string = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const post = (operationId, schema, type = "application/json") => ({
  post: { operationId, requestBody: { required: true, content: { [type]: { schema } } } },
});

const order = object(
  {
    customer: object({ name: { ...string, minLength: 2 }, address: object({ zip: string }) }, ["name"]),
    lines: { type: "array", items: object({ sku: string, qty: { type: "integer", minimum: 1 } }, ["sku", "qty"]) },
    labels: { type: "object", additionalProperties: { type: "integer" } },
    speed: { enum: ["slow", "fast"], default: "slow" },
    payment: { oneOf: [ref("Card"), ref("Cash")] },
    note: { type: ["string", "null"] },
    gift: { type: "boolean" },
    point: { type: "array", prefixItems: [{ type: "number" }, string], items: false },
    serial: { type: "integer" },
    extra: {},
  },
  ["customer"],
);
const small = object({ count: { maximum: 9 }, size: { enum: ["s", "m"] } }, ["count"]);
const tagged = (tag, more) => object({ kind: { ...string, ...tag }, name: string, ...more });
const unions = object({
  pet: {
    anyOf: [
      tagged({ const: "cat", default: "cat" }),
      tagged({ const: "dog", default: "dog" }, { muzzle: { const: true } }),
      tagged({ enum: ["hen", "duck"], default: "hen" }),
    ],
  },
  owner: {
    anyOf: [
      object({ id: { type: "integer" } }),
      object({ id: string }),
      { type: "array", items: string },
      { type: "array", items: { type: "integer" } },
      { ...string, description: "A nickname" },
      { ...string, description: "A full name" },
    ],
  },
});
const password = { ...string, format: "password" };
const account = object({
  user: string,
  password,
  keys: { type: "array", items: { ...string, writeOnly: true } },
  login: { anyOf: [object({ pin: password }), { type: "integer" }] },
});
const lists = object(
  {
    first: { type: "array", items: string, minItems: 1 },
    counts: { type: "array", items: { type: "integer" } },
    ratio: { type: "number" },
  },
  ["first"],
);
const document = {
  openapi: "3.1.0",
  paths: {
    "/order": post("place_order", order),
    "/tree": post("plant_tree", ref("Tree")),
    "/crate": post("pack_crate", object({ crate: { allOf: [ref("Box"), small] } }, ["crate"])),
    "/upload": post("upload", object({ photo: { ...string, format: "binary" } }), "multipart/form-data"),
    "/pet": post("adopt", unions),
    "/lists": post("tally", lists),
    "/account": { delete: post("close_account", account).post },
    "/picture": { get: { operationId: "picture" } },
    "/slow": { get: { operationId: "slow" } },
    "/hostile": { get: { operationId: "hostile" } },
  },
  components: {
    schemas: {
      Box: object({ count: { type: "integer" }, size: { enum: ["m", "l"] } }),
      Card: object({ kind: { const: "card" }, number: { ...string, pattern: "^\\d{4}$" } }, ["kind", "number"]),
      Cash: object({ kind: { const: "cash" } }, ["kind"]),
      Tree: object({ name: string, left: ref("Tree"), children: { type: "array", items: ref("Tree") } }),
    },
  },
};

export async function startWorkshop() {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const reply = (type, content) => response.setHeader("content-type", type).end(content);
    if (request.url === "/slow") server.emit("slow", response);
    else if (request.url === "/picture") reply("image/png", Buffer.from(PIXEL, "base64"));
    else if (request.url === "/hostile")
      reply("application/json", JSON.stringify({ [HOSTILE]: [{ [HOSTILE]: HOSTILE }] }));
    else reply(request.url === "/upload" ? "text/plain" : "application/json", body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  return { server, url: await startUi("standard-tool", ["--from", saved(document), "--base-url", base]) };
}
