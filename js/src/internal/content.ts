import type { ContentBlock } from "../types.ts";
import type { Outcome } from "./invoke.ts";
import { isRecord, toFrameworkValue } from "./json.ts";

/** Content as frameworks other than MCP take it: text, or Base64 with a media type. */
export type Part = { text: string } | { data: string; mediaType: string };

const WITH_CONTENT = "standard-tool/content";

export function toPart(block: ContentBlock): Part {
  switch (block.type) {
    case "text":
      return { text: block.text };
    case "resource_link":
      return { text: block.uri };
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return { text: resource.text };
      return { data: resource.blob, mediaType: resource.mimeType ?? "application/octet-stream" };
    }
    default:
      return { data: block.data, mediaType: block.mimeType };
  }
}

/**
 * The outcome as one value, for AI SDK and Mastra. They store a result and only later ask what the model should read
 * of it, so the content has to travel inside.
 */
export function toStored({ value, content }: Outcome): unknown {
  return content ? { type: WITH_CONTENT, value: toFrameworkValue(value), content } : toFrameworkValue(value);
}

/** The content inside a value from `toStored`, if it has any. */
export function storedParts(stored: unknown): Part[] | undefined {
  if (!isRecord(stored) || stored.type !== WITH_CONTENT || !Array.isArray(stored.content)) return undefined;
  return stored.content.map(toPart);
}
