// The JavaScript half of the bridge. The addon evaluates this file, which is one function, and calls it with the
// native functions of addon.rs. It gives the array of tools.
(native) => {
  class StandardToolValidationError extends Error {
    name = "StandardToolValidationError";

    constructor(target, issues, message, options) {
      super(message, options);
      this.target = target;
      this.issues = issues;
    }
  }

  class StandardToolError extends Error {
    name = "StandardToolError";
  }

  const TARGETS = { invalid_input: "input", invalid_output: "output" };

  function toError({ kind, message, issues = [], data, causes = [] }) {
    const options = causes.reduceRight((inner, text) => ({ cause: new Error(text, inner) }), undefined);
    const error = TARGETS[kind]
      ? new StandardToolValidationError(TARGETS[kind], issues, message, options)
      : new StandardToolError(message, options);
    return Object.assign(error, { kind }, data !== undefined && { data });
  }

  /** Reads JSON text. An integer that a number can't hold becomes a BigInt. */
  function parse(text) {
    if (!/\d{16}/.test(text)) return JSON.parse(text);
    return JSON.parse(text, (_, value, parsed) => {
      if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
      if (!parsed) throw new RangeError("an integer beyond 2^53 needs Node.js 22 or later");
      return /^-?\d+$/.test(parsed.source) ? BigInt(parsed.source) : value;
    });
  }

  /** Reads a reply of reply.rs. */
  function read([header, text]) {
    const reply = parse(header);
    if (text === undefined) return reply;
    try {
      return { ...reply, value: parse(text) };
    } catch (error) {
      // As in Rust, a result that is text and not JSON is that text.
      if (error instanceof SyntaxError) return { ...reply, value: text };
      throw error;
    }
  }

  /** Why JSON would change this value without a word, if it would. */
  function loss(value, isFloat) {
    if (value instanceof Map || value instanceof Set) return `a ${value.constructor.name} is not JSON`;
    if (typeof value === "bigint" && !JSON.rawJSON) return "a BigInt needs Node.js 22 or later";
    if (typeof value !== "number") return undefined;
    if (!Number.isFinite(value)) return `${value} is not a JSON number`;
    // From 1e21 on a number is written with an exponent, and so Rust can see that it is not exact.
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21 && !isFloat()) {
      return `${value} is beyond 2^53, so JavaScript may have rounded it; pass a BigInt`;
    }
    return undefined;
  }

  /** Gives `{ text }`, or `{ issues }` for what JSON can't carry. `isFloatAt(path)` excuses a large number. */
  function write(value, isFloatAt) {
    const issues = [];
    const places = new Map();
    const pathTo = (holder, key) =>
      places.has(holder) ? [...pathTo(...places.get(holder)), Array.isArray(holder) ? Number(key) : key] : [];

    function replace(key, item) {
      const message = loss(item, () => isFloatAt(pathTo(this, key)));
      if (message) {
        issues.push({ message, path: pathTo(this, key) });
        return null;
      }
      if (typeof item === "object" && item !== null) places.set(item, [this, key]);
      return typeof item === "bigint" ? JSON.rawJSON(String(item)) : item;
    }

    try {
      const text = JSON.stringify(value, replace) ?? "null";
      return issues.length > 0 ? { issues } : { text };
    } catch (error) {
      return { issues: [{ message: `not JSON: ${String(error?.message).split("\n")[0]}`, path: [] }] };
    }
  }

  /** Whether a JSON Schema declares the value at `path` to be a `number`, and nowhere an `integer`. */
  function declaresFloat(root, path) {
    const follow = (reference) =>
      reference
        .split("/")
        .slice(1)
        .reduce((node, key) => node?.[decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~")], root);
    function withBranches(schemas) {
      const found = new Set(schemas);
      for (const schema of found) {
        for (const branch of [schema?.allOf, schema?.anyOf, schema?.oneOf].flat()) found.add(branch);
        if (typeof schema?.$ref === "string") found.add(follow(schema.$ref));
      }
      return [...found].filter(Boolean);
    }
    const child = (schema, key) =>
      typeof key === "number"
        ? (schema.prefixItems?.[key] ?? schema.items)
        : (schema.properties?.[key] ?? schema.additionalProperties);

    const descend = (schemas, key) => withBranches(schemas.map((schema) => child(schema, key)));
    const types = path.reduce(descend, withBranches([root])).flatMap((schema) => schema.type);
    return types.includes("number") && !types.includes("integer");
  }

  /** Starts native work, which gives its reply at once or later. So this gives a reply or a promise of one. */
  function start(begin, signal, onProgress) {
    let settle;
    function listener(raw) {
      try {
        const reply = read(raw);
        if (!reply.progress) settle?.resolve(reply);
        else if (settle) onProgress?.(reply.progress);
      } catch (error) {
        stop(error);
      }
    }
    function stop(reason) {
      listener.cancel();
      settle?.reject(reason);
      settle = undefined;
    }
    const abort = () => stop(signal.reason);

    const ready = begin(listener);
    if (ready) return read(ready);
    signal?.addEventListener("abort", abort);
    return new Promise((resolve, reject) => {
      settle = { resolve, reject };
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /** One of a tool's two schemas, and the function that writes a value for it. */
  function makeSchema(tool, which, vendor) {
    function describe(side, options) {
      if (typeof options?.target !== "string") throw new TypeError('pass a target, such as { target: "draft-07" }');
      const [header, text] = native.describe(tool, which, side, options.target);
      // Bounds such as that of a u64 stay numbers, because every framework passes a schema to JSON.stringify.
      if (text === undefined) throw toError(parse(header).error);
      return JSON.parse(text);
    }

    let described;
    const writeValue = (value) =>
      write(value, (path) => {
        described ??= describe("input", { target: "draft-2020-12" });
        return declaresFloat(described, path);
      });

    function toResult({ value, error }) {
      if (!error) return { value };
      if (!TARGETS[error.kind]) throw toError(error);
      return { issues: error.issues.length > 0 ? error.issues : [{ message: error.message, path: [] }] };
    }

    function validate(value) {
      const { text, issues } = writeValue(value);
      if (issues) return { issues };
      const reply = start((listener) => native.validate(tool, which, text, listener));
      return reply instanceof Promise ? reply.then(toResult) : toResult(reply);
    }

    const jsonSchema = {
      input: (options) => describe("input", options),
      output: (options) => describe("output", options),
    };
    return { schema: { "~standard": { version: 1, vendor, validate, jsonSchema } }, writeValue };
  }

  function readField(context, field) {
    const value = context?.[field];
    if (value === undefined || value === null) return undefined;
    const { text, issues } = write(value, () => false);
    if (issues) throw new TypeError(issues[0].message);
    return text;
  }

  /**
   * The id of the call, unless it is that of another tool, which has handed its context on. `called` is the object
   * whose `execute` this is: a copy of the tool may have a new name.
   */
  function callId(context, name, called) {
    // Mastra has it a level down, when it is handed these tools with no adapter.
    const id = context?.toolCallId ?? context?.agent?.toolCallId;
    const owner = context?.toolName ?? name;
    return typeof id === "string" && (owner === name || owner === called?.name) ? id : undefined;
  }

  function unwritable(issues) {
    const [{ message, path }] = issues;
    const place = path.length > 0 ? `${path.join(".").slice(0, 200)}: ` : "";
    const more = issues.length > 1 ? `; and ${issues.length - 1} more` : "";
    return toError({ kind: "invalid_input", message: `input validation failed: ${place}${message}${more}`, issues });
  }

  return parse(native.definitions).map(({ name, inputVendor, outputVendor, ...facts }) => {
    const input = inputVendor === undefined ? undefined : makeSchema(name, "input", inputVendor);
    const output = outputVendor === undefined ? undefined : makeSchema(name, "output", outputVendor);

    async function execute(value = {}, context = undefined) {
      // AI SDK and Mastra say `abortSignal`, and they can be handed these tools with no adapter.
      const signal = [context?.signal, context?.abortSignal].find((it) => typeof it?.addEventListener === "function");
      if (signal?.aborted) throw signal.reason;
      const { text, issues } = input ? input.writeValue(value) : write(value, () => false);
      if (issues) throw unwritable(issues);

      const id = callId(context, name, this);
      const approved = context?.[Symbol.for("standard-tool.approved")];
      const isApproved = approved?.input === value && [name, this?.name].includes(approved.tool);
      const readOne = (field) => readField(context, field);
      const begin = (listener) => native.execute(name, text, readOne, listener, id, isApproved);
      const reply = await start(begin, signal, context?.onProgress);
      if (reply.error) throw toError(reply.error);
      if (reply.content) context?.onContent?.(reply.content);
      return reply.value;
    }

    return {
      name,
      ...facts,
      ...(input && { inputSchema: input.schema }),
      ...(output && { outputSchema: output.schema }),
      execute,
    };
  });
};
