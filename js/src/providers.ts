export { type BindOptions, type Bound, bind, type Choice, type Ending } from "./providers/bound.ts";
export type { Call, Outcome } from "./providers/call.ts";
export { BindError, OutputError, ResponseError } from "./providers/errors.ts";
export { fit } from "./providers/fit.ts";
export { output, type StructuredOutput } from "./providers/output.ts";
export type { FitOptions } from "./providers/setup.ts";
export type { Delta, ReplyStream } from "./providers/stream.ts";
export type { Finding, Provider } from "./providers/wire.ts";
