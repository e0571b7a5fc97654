import { isHuge, parse } from "./json.js";

/** @import { Json } from "./json.js" */
/** @import { Form } from "./shape.js" */

/** @typedef {{name: string, title: string | null, description: string, readOnly: boolean, destructive: boolean}} Tool */
/** @typedef {{name: string, strict: boolean}} Provider */
/** @typedef {{name: string, tools: Tool[], providers: Provider[]}} Catalog */
/** @typedef {{message: string, path: (string | number)[]}} Issue */
/** @typedef {{kind: string, mimeType: string | null, uri: string | null, name: string | null, text: string | null, data: string}} Media */
/** @typedef {{kind: string, message: string, issues: Issue[], data: Json}} Failure */
/** @typedef {{value: Json, text: string | null, media: Media[]}} Output */
/** @typedef {{output: Output, error?: undefined} | {error: Failure}} Outcome */
/** @typedef {{declarations: Json, report: {path: string, kind: string, message: string}[], tooMany: string | null}} Binding */

export class TokenNeeded extends Error {}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {RequestInit} options
 */
async function request(route, query = {}, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The server can't be reached. Is it still running?");
  });
  const text = await response.text();
  if (response.status === 401) throw new TokenNeeded("The server needs its token. Reload the page to enter it.");
  if (!response.ok) throw new Error(text || `HTTP ${response.status}`);
  return text;
}

/** @param {string} token */
export const useToken = (token) => sessionStorage.setItem("token", token);

/** @returns {Promise<Catalog>} */
export const catalog = () => request("tools").then(parse);

/** @type {(query: string) => Promise<string[]>} */
export const search = (query) => request("search", { query }).then(parse);

/**
 * Its bounds and indexes are computed with, so they stay numbers where they can.
 * @type {(tool: string) => Promise<Form>}
 */
export const form = async (tool) => parse(await request("schema", { tool }), isHuge).form;

/** @type {(tool: string, provider: string, strict: boolean) => Promise<Binding>} */
export const binding = (tool, provider, strict) =>
  request("binding", { tool, provider, strict: String(strict) }).then(parse);

/**
 * The arguments without their secrets.
 * @type {(tool: string, body: string) => Promise<Json>}
 */
export const preview = (tool, body) => request("preview", { tool }, { method: "POST", body }).then(parse);

/** @type {(tool: string, body: string, signal: AbortSignal) => Promise<Outcome>} */
export const call = (tool, body, signal) => request("call", { tool }, { method: "POST", body, signal }).then(parse);
