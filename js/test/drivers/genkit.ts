import { genkit as createGenkit, type Genkit } from "genkit";
import { mockModel } from "genkit/testing";
import { toGenkitTools } from "standard-tool-rs/genkit";
import { asText, type Call, type Driver } from "./driver.ts";

export function scriptedModel(ai: Genkit, calls: Call[]) {
  return mockModel(ai, {
    info: { supports: { tools: true, multiturn: true, media: true } },
    respond: ({ messages }) =>
      messages.at(-1)?.role === "tool"
        ? { text: JSON.stringify(messages.at(-1)) }
        : { toolRequests: calls.map((call, index) => ({ ...call, ref: `call-${index}` })) },
  });
}

export const genkit: Driver = {
  name: "Genkit",
  target: "draft-07",
  async run({ tools, calls, user, signal, options }) {
    const ai = createGenkit({});
    const model = scriptedModel(ai, calls);
    await ai.generate({ model, prompt: "Go.", tools: toGenkitTools(tools, options), context: { user, signal } });
    const { tools: declared = [], messages = [] } = model.lastRequest ?? {};
    const responses = messages.flatMap(({ content }) => content.flatMap((part) => part.toolResponse ?? []));
    return {
      schemas: Object.fromEntries(declared.map(({ name, inputSchema }) => [name, inputSchema])),
      results: responses
        .toSorted((a, b) => String(a.ref).localeCompare(String(b.ref)))
        .map((raw) => {
          const error = (raw.output as { error?: string } | null)?.error;
          return { text: error ?? asText(raw.output), isError: error !== undefined, raw };
        }),
    };
  },
};
