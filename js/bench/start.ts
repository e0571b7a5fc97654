// `scripts/bench --typescript`: a new process that gives five tools to AI SDK, with `fit` and without us.
import { execFileSync } from "node:child_process";
import { compare, print } from "./support.ts";

const SETUP = `
  import { asSchema, tool } from "ai";
  import { z } from "zod";
  const inputSchema = z.object({ text: z.string().min(1), limit: z.int().max(100).optional(), tags: z.array(z.string()) });
  const definitions = [..."abcde"].map((name) => ({ name, description: "Finds.", inputSchema, execute: () => 1 }));`;
const DECLARE = "for (const each of Object.values(tools)) await asSchema(each.inputSchema).jsonSchema;";
const OURS = `
  import { standardTool } from "standard-tool-rs";
  import { toAiSdkTools } from "standard-tool-rs/ai";
  import { fit } from "standard-tool-rs/providers";
  const tools = toAiSdkTools(await fit("openai-responses", definitions.map(standardTool), { strict: true }));`;
const THEIRS = "const tools = Object.fromEntries(definitions.map((each) => [each.name, tool(each)]));";

const start = (tools: string) => () =>
  execFileSync(process.execPath, ["--input-type=module", "--eval", SETUP + tools + DECLARE], {
    cwd: import.meta.dirname,
  });
print("AI SDK alone", [["A cold start with `fit`, ms", await compare(1, start(OURS), start(THEIRS))]]);
