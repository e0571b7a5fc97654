import { createRequire } from "node:module";

export const { tools } = createRequire(import.meta.url)("./orders.node");
