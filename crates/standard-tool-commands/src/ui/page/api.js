import { isHuge, parse } from "./json.js";

/** @import { Json } from "./json.js" */
/** @import { Form } from "./shape.js" */

/** @typedef {{name: string, title: string | null, description: string, readOnly: boolean, destructive: boolean, needsApproval: boolean}} Tool */
/** @typedef {{id: string, tool: string, arguments: Json}} Question */
/** @typedef {{name: string, strict: boolean}} Provider */
/** @typedef {{name: string, tools: Tool[], providers: Provider[], troubles: [server: string, why: string][]}} Catalog */
/** @typedef {{done: number, total: number | null, message: string | null}} Progress */
/** @typedef {{message: string, path: (string | number)[]}} Issue */
/** @typedef {{kind: string, mimeType: string | null, uri: string | null, name: string | null, text: string | null, data: string}} Media */
/** @typedef {{kind: string, message: string, issues: Issue[], data: Json, media: Media[]}} Failure */
/** @typedef {{value: Json, text: string | null, media: Media[]}} Output */
/** @typedef {{output: Output, error?: undefined} | {error: Failure}} Outcome */
/** @typedef {{declarations: Json, report: {path: string, kind: string, message: string}[], tooMany: string | null}} Binding */

export class TokenNeeded extends Error {}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {RequestInit} options
 */
async function send(route, query = {}, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The server can't be reached. Is it still running?");
  });
  if (response.status === 401) throw new TokenNeeded("The server needs its token. Reload the page to enter it.");
  if (!response.ok) throw new Error((await response.text()) || `HTTP ${response.status}`);
  return response;
}

/** @type {(...given: Parameters<typeof send>) => Promise<string>} */
const request = async (...given) => (await send(...given)).text();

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
export const form = async (tool) => parse(await request("schema", { tool }), isHuge);

/** @type {(tool: string, provider: string, strict: boolean) => Promise<Binding>} */
export const binding = (tool, provider, strict) =>
  request("binding", { tool, provider, strict: String(strict) }).then(parse);

/**
 * The arguments without their secrets.
 * @type {(tool: string, body: string) => Promise<Json>}
 */
export const preview = (tool, body) => request("preview", { tool }, { method: "POST", body }).then(parse);

/**
 * The reply has a line for each request for approval, which `ask` answers, and for each report of progress, and then one with the outcome.
 * @type {(tool: string, body: string, signal: AbortSignal, ask: (question: Question) => Promise<boolean>, report: (progress: Progress) => void) => Promise<Outcome>}
 */
export async function call(tool, body, signal, ask, report) {
  const response = await send("call", { tool }, { method: "POST", body, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
    const [end, ...more] = piece.value.split("\n");
    const lines = [unread + end, ...more];
    unread = lines.pop() ?? "";
    for (const line of lines.map((line) => parse(line))) {
      if (line.progress) {
        report(line.progress);
        continue;
      }
      if (!line.question) return line;
      const answer = JSON.stringify([line.question.id, await ask(line.question)]);
      await send("answer", {}, { method: "POST", body: answer, signal });
    }
  }
  throw new Error("The server went away. The call may still have taken effect.");
}
