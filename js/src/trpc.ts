import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { AnyTRPCProcedure, AnyTRPCRouter, inferRouterContext, TRPCError } from "@trpc/server";
import { StandardToolValidationError } from "./error.ts";
import { isRecord } from "./internal/json.ts";
import { firstText, type Procedure, toTools } from "./internal/source.ts";
import type { SourceOptions, StandardToolV0, ToolContext } from "./types.ts";

type Failure = StandardSchemaV1.FailureResult;
type Caller = (input: unknown) => Promise<unknown>;

/**
 * A tool for every query and mutation of a tRPC router, lazy ones included. Calls go through the router's own
 * caller, and so through its middleware. `title`, `description` and the hints come from a procedure's `meta`.
 */
export async function fromTrpc<Router extends AnyTRPCRouter>(
  router: Router,
  options: SourceOptions<inferRouterContext<Router>> = {},
): Promise<StandardToolV0<unknown, unknown, unknown, ToolContext>[]> {
  // tRPC has no public way to list procedures. Loading a lazy router removes it here, and may add others.
  const { lazy, procedures } = router._def;
  while (Object.keys(lazy).length > 0) {
    for (const loader of Object.values(lazy)) await loader.load();
  }

  const found: Procedure<inferRouterContext<Router>>[] = [];
  for (const [path, { _def: definition }] of Object.entries(procedures as Record<string, AnyTRPCProcedure>)) {
    if (definition.type === "subscription") continue;
    const meta = isRecord(definition.meta) ? definition.meta : {};
    const openapi = isRecord(meta.openapi) ? meta.openapi : {};
    found.push({
      path: path.split("."),
      title: firstText(meta.title),
      description:
        firstText(meta.description, openapi.description, openapi.summary) ?? `Runs the ${definition.type} ${path}.`,
      meta: { readOnly: definition.type === "query", ...meta },
      inputs: definition.inputs,
      output: (definition as { output?: unknown }).output,
      call: (input, context, signal) => (router.createCaller(context, { signal })[path] as Caller)(input),
      explain: (thrown) => (thrown instanceof Error && toValidationError(thrown as TRPCError)) || thrown,
    });
  }
  return toTools(found, options);
}

function toValidationError(error: TRPCError): StandardToolValidationError | undefined {
  // tRPC passes on what the library threw: Zod's and Valibot's errors have `issues`, and ArkType's has `arkErrors`.
  const cause = error.cause as (Partial<Failure> & { arkErrors?: Failure }) | undefined;
  const issues = (cause?.arkErrors ?? cause)?.issues;
  if (!Array.isArray(issues)) return undefined;
  const target = error.code === "BAD_REQUEST" ? "input" : error.message === "Output validation failed" && "output";
  return target ? new StandardToolValidationError(target, issues, { cause: error }) : undefined;
}
