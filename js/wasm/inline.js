// The module from within a JavaScript file, which loads alike in every runtime and bundler.
import packed from "./packed.js";

export function read() {
  const binary = atob(packed);
  const gzipped = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) gzipped[index] = binary.charCodeAt(index);
  return new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
