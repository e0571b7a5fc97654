import {
  type AnyProcedure,
  type AnyRouter,
  call,
  getRouter,
  type InferRouterInitialContext,
  isProcedure,
  ORPCError,
  resolveContractProcedures,
  unlazy,
  ValidationError,
} from "@orpc/server";
import { StandardToolValidationError } from "./error.ts";
import { firstText, type Procedure, toTools } from "./internal/source.ts";
import type { SourceOptions, StandardToolV0, ToolContext } from "./types.ts";

const HINTS: Record<string, Record<string, boolean>> = {
  GET: { readOnly: true },
  HEAD: { readOnly: true },
  PUT: { idempotent: true },
  DELETE: { destructive: true, idempotent: true },
};

/**
 * A tool for every procedure of an oRPC router, lazy ones included. Calls go through oRPC's own `call`, and so
 * through the middleware. The title, description and hints come from a procedure's `route` and `meta`.
 */
export async function fromOrpc<Router extends AnyRouter>(
  router: Router,
  options: SourceOptions<InferRouterInitialContext<Router>> = {},
): Promise<StandardToolV0<unknown, unknown, unknown, ToolContext>[]> {
  const paths: (readonly string[])[] = [];
  await resolveContractProcedures({ router, path: [] }, ({ path }) => paths.push(path));

  const found: Procedure<InferRouterInitialContext<Router>>[] = [];
  for (const path of paths) {
    // For a router that implements a contract, the walk above visits the contract, which can't be called.
    const procedure: unknown = (await unlazy(getRouter(router as AnyRouter, path))).default;
    if (!isProcedure(procedure)) throw new Error(`the router does not implement \`${path.join(".")}\``);
    const { route, meta, inputSchema, outputSchema } = procedure["~orpc"];
    found.push({
      path,
      title: firstText(meta.title, route.summary),
      description:
        firstText(route.description, meta.description, route.summary) ?? `Runs the procedure ${path.join(".")}.`,
      meta: { ...HINTS[route.method ?? "POST"], ...meta },
      inputs: inputSchema ? [inputSchema] : [],
      output: outputSchema,
      call: (input, context, signal) => call(procedure as AnyProcedure, input, { context, signal, path }),
      explain,
    });
  }
  return toTools(found, options);
}

function explain(thrown: unknown): unknown {
  // oRPC tells its clients nothing of an unexpected error, and a model is one more client.
  if (!(thrown instanceof ORPCError)) return new ORPCError("INTERNAL_SERVER_ERROR", { cause: thrown });
  if (!(thrown.cause instanceof ValidationError)) return thrown;
  const target = thrown.code === "BAD_REQUEST" ? "input" : "output";
  return new StandardToolValidationError(target, thrown.cause.issues, { cause: thrown });
}
