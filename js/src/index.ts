export { StandardToolValidationError } from "./error.ts";
export { withFormattedOutput } from "./format.ts";
export { standardTool, type ToolDefinition } from "./tool.ts";
export type {
  AdapterOptions,
  ContentBlock,
  MadeTool,
  Progress,
  SourceOptions,
  StandardToolV0,
  ToolContext,
  ToolSchema,
} from "./types.ts";
