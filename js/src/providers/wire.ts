// What is sent to each provider, in types that its official SDK takes. No SDK is imported, so none is needed.

/** What belongs to the provider and passes through unchanged. Its type is that of whichever SDK version you have. */
// biome-ignore lint/suspicious/noExplicitAny: no other type is assignable to each SDK's own union.
export type Opaque = any;

/** A provider's API, by the name that the command line has for it. */
export type Provider = keyof Wire;

/** A whole response: an SDK's object, a parsed body, or its JSON text. */
export type Reply = object | string;

/** One change that was made to fit a provider. */
export interface Finding {
  provider: Provider;
  /** The tool's own name. */
  tool: string;
  /** The argument, such as `items.*.qty`. Empty for the tool as a whole. */
  path: string;
  kind: "rewritten" | "loosened" | "not-strict" | "narrowed" | "refused";
  message: string;
}

type Schema = { [keyword: string]: unknown };
type ObjectSchema = { type: "object"; [keyword: string]: unknown };
type Named = { name: string; description?: string };
type Mode = "auto" | "none" | "required";

/** For each provider: an entry of `tools`, one tool's part of it, a result, a replayed item, a choice, and a format. */
export interface Wire {
  "openai-responses": Responses;
  "openai-chat": Chat;
  anthropic: Messages;
  gemini: GenerateContent<{ parametersJsonSchema: Schema }, { responseJsonSchema: Schema }>;
  "gemini-openapi": GenerateContent<{ parameters?: Opaque }, { responseSchema: Opaque }>;
  "gemini-interactions": Interactions;
  bedrock: Converse;
  ollama: Ollama;
  "llama-cpp": Chat;
  vllm: Chat;
  moonshot: Chat;
  xai: Chat;
  portable: Chat;
}

interface Responses {
  tool: Named & { type: "function"; parameters: ObjectSchema; strict: boolean };
  declaration: this["tool"];
  result: {
    type: "function_call_output";
    call_id: string;
    output:
      | string
      | (
          | { type: "input_text"; text: string }
          | { type: "input_image"; image_url: string }
          | { type: "input_audio"; audio_url: string }
          | { type: "input_file"; filename: string; file_data: string }
        )[];
  };
  replay: Opaque;
  choice:
    | Mode
    | { type: "function"; name: string }
    | { type: "allowed_tools"; mode: "auto" | "required"; tools: { type: "function"; name: string }[] };
  format: { text: { format: { type: "json_schema"; name: string; schema: Schema; strict: boolean } } };
}

type ChatFunction = { type: "function"; function: { name: string } };

interface Chat {
  tool: { type: "function"; function: Named & { parameters: ObjectSchema; strict?: boolean } };
  declaration: this["tool"];
  result: { role: "tool"; tool_call_id: string; content: string };
  replay: { role: "assistant"; content?: Opaque; tool_calls?: Opaque[] };
  choice:
    | Mode
    | ChatFunction
    | { type: "allowed_tools"; allowed_tools: { mode: "auto" | "required"; tools: ChatFunction[] } };
  format: { response_format: { type: "json_schema"; json_schema: { name: string; schema: Schema; strict?: boolean } } };
}

type Base64Source<MediaType> = { type: "base64"; media_type: MediaType; data: string };

interface Messages {
  tool: Named & { input_schema: ObjectSchema; strict?: boolean };
  declaration: this["tool"];
  result: {
    role: "user";
    content: {
      type: "tool_result";
      tool_use_id: string;
      is_error?: boolean;
      content:
        | string
        | (
            | { type: "text"; text: string }
            | { type: "image"; source: Base64Source<"image/gif" | "image/jpeg" | "image/png" | "image/webp"> }
            | { type: "document"; source: Base64Source<"application/pdf"> }
          )[];
    }[];
  };
  replay: { role: "assistant"; content: Opaque[] };
  choice: { type: "auto" } | { type: "none" } | { type: "any" } | { type: "tool"; name: string };
  format: { output_config: { format: { type: "json_schema"; schema: Schema } } };
}

/** Google's SDK has an enum here, which takes no string, but does take another enum of its name. */
declare enum FunctionCallingConfigMode {
  AUTO = "AUTO",
  ANY = "ANY",
  NONE = "NONE",
  VALIDATED = "VALIDATED",
}

interface GenerateContent<Parameters, Format> {
  tool: { functionDeclarations: (Named & Parameters)[] };
  declaration: Named & Parameters;
  result: {
    role: "user";
    parts: {
      functionResponse: {
        id?: string;
        name: string;
        response: { output?: unknown; error?: string };
        parts?: { inlineData: { mimeType: string; data: string } }[];
      };
    }[];
  };
  replay: { role: "model"; parts: Opaque[] };
  choice: { mode: FunctionCallingConfigMode; allowedFunctionNames?: string[] };
  format: { generationConfig: { responseMimeType: string } & Format };
}

interface Interactions {
  tool: Named & { type: "function"; parameters: ObjectSchema };
  declaration: this["tool"];
  result: { type: "function_result"; call_id: string; name: string; result: Opaque; is_error?: boolean };
  replay: Opaque;
  choice: "auto" | "none" | "any" | { allowed_tools: { mode: "any" | "validated"; tools: string[] } };
  format: { response_format: { type: "text"; mime_type: "application/json"; schema: Schema } };
}

interface Converse {
  tool: { toolSpec: Named & { inputSchema: { json: Opaque }; strict?: boolean } };
  declaration: this["tool"];
  result: { role: "user"; content: { toolResult: { toolUseId: string; content: Opaque[]; status?: "error" } }[] };
  replay: { role: "assistant"; content: Opaque[] };
  choice: { auto: object } | { any: object } | { tool: { name: string } };
  format: {
    outputConfig: { textFormat: { type: "json_schema"; structure: { jsonSchema: { name: string; schema: string } } } };
  };
}

interface Ollama extends Pick<Chat, "tool" | "declaration" | "replay"> {
  result: { role: "tool"; tool_name: string; tool_call_id?: string; content: string };
  choice: "auto";
  format: { format: Schema };
}
