export { type ErrorKind, StandardToolError, StandardToolValidationError } from "./error.ts";
export { withFormattedOutput } from "./format.ts";
export { fromJsonSchema } from "./json-schema.ts";
export { standardTool, type ToolDefinition } from "./tool.ts";
export type {
  AdapterOptions,
  ApprovalRequest,
  ApprovalRule,
  ContentBlock,
  MadeTool,
  ModelOutput,
  Progress,
  SourceOptions,
  StandardToolV0,
  ToolContext,
  ToolSchema,
} from "./types.ts";
