import { type StandardToolV0, standardTool } from "standard-tool-rs";
import { z } from "zod";

/** It has what strict mode lacks: a record, a tuple, an optional field, and a dot in its name. */
export const tally = standardTool({
  name: "poll.tally",
  description: "Adds up the votes.",
  inputSchema: z.object({
    votes: z.record(
      z.string(),
      z
        .int()
        .max(99)
        .refine((count) => count !== 13, "is unlucky"),
    ),
    at: z.tuple([z.string(), z.number()]),
    note: z.string().optional(),
  }),
  execute: (input) => input,
});

/** The name that OpenAI and Anthropic see. */
export const TALLY = "poll_tally_d5a3c5";
export const MEANT = { votes: { yes: 2 }, at: ["north", 1.5] };

/** `MEANT` as a strict model of OpenAI's writes it, with this count. */
export const sent = (count = 2) => ({
  votes: [{ key: "yes", value: count }],
  at: { item1: "north", item2: 1.5 },
  note: null,
});

/** A tool that gives back what it gets, and has only a JSON Schema. */
export function echo(name: string, schema: object = { type: "object" }, description = "Repeats."): StandardToolV0 {
  const copy = () => ({ ...schema });
  const jsonSchema = { input: copy, output: copy };
  return {
    name,
    description,
    inputSchema: { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }), jsonSchema } },
    execute: (input) => input,
  };
}

/** A reply of Chat Completions with these calls, whose ids count from `call-0`. */
export function chatReply(...calls: [name: string, args: object | string][]) {
  const tool_calls = calls.map(([name, args], index) => ({
    id: `call-${index}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  return { choices: [{ finish_reason: "tool_calls", message: { role: "assistant", content: null, tool_calls } }] };
}
