// node crates.mjs RELEASED TODAY, where each folder has a workspace's metadata.json and its rustdoc JSON.
// Prints the libraries that cargo-semver-checks is to compare. Fails on the losses that it can't see in rustdoc JSON:
// a crate, a feature, a macro of a proc-macro crate, or a re-export from another crate.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const read = (folder, name) => JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));

/** The names that a module offers, and those of the modules within it. Hidden items are no promise. */
function* exportsOf(index, module, path) {
  for (const id of module.inner.module.items) {
    const item = index[id];
    if (item?.visibility !== "public" || item.attrs.some(({ other }) => other === "#[doc(hidden)]")) continue;
    const { use } = item.inner;
    if (use?.is_glob) yield `${path}::* from ${use.source}`;
    else yield `${path}::${use ? use.name : item.name}`;
    if (item.inner.module) yield* exportsOf(index, item, `${path}::${item.name}`);
  }
}

/** The libraries of the published crates, and a line for each thing that those crates promise. */
function describe(folder) {
  const libraries = new Set();
  const promises = new Set();
  for (const { name, publish, features, targets } of read(folder, "metadata").packages) {
    if (publish?.length === 0) continue;
    promises.add(`the crate ${name}`);
    for (const feature of Object.keys(features)) promises.add(`the feature ${name}/${feature}`);
    for (const feature of features.default ?? []) promises.add(`the default feature ${name}/${feature}`);

    const library = targets.find(({ kind }) => kind.includes("lib") || kind.includes("proc-macro"));
    if (!library) continue;
    libraries.add(library.name);
    const { index, root } = read(folder, library.name);
    for (const path of exportsOf(index, index[root], library.name)) promises.add(`the export ${path}`);
  }
  return { libraries, promises };
}

const [released, today] = process.argv.slice(2).map(describe);
for (const library of today.libraries) {
  if (released.libraries.has(library)) console.log(library);
  else console.error(`passed over ${library}: the released commit does not have it`);
}
for (const promise of released.promises.difference(today.promises)) {
  console.error(`lost since the release: ${promise}`);
  process.exitCode = 1;
}
