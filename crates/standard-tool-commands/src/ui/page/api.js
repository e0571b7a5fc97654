import { parse } from "./json.js";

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
/** @typedef {{declarations: Json, report: {path: string, kind: string, message: string}[]}} Binding */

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
  return parse(text);
}

/** @param {string} token */
export const useToken = (token) => sessionStorage.setItem("token", token);

/** @returns {Promise<Catalog>} */
export const catalog = () => request("tools");

/** @type {(tool: string) => Promise<Form>} */
export const form = async (tool) => (await request("schema", { tool })).form;

/** @type {(tool: string, provider: string, strict: boolean) => Promise<Binding>} */
export const binding = (tool, provider, strict) => request("binding", { tool, provider, strict: String(strict) });

/** @type {(tool: string, body: string, signal: AbortSignal) => Promise<Outcome>} */
export const call = (tool, body, signal) => request("call", { tool }, { method: "POST", body, signal });
