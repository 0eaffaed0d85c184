// Usage: node verify.mjs MODULE.wasm RECORDING...
import { readFileSync } from "node:fs";

const [path, ...recordings] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
for (const recording of recordings) {
  const { memory, buffer, verify } = new WebAssembly.Instance(module).exports;
  const view = (length) => {
    const start = buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, start, length);
  };
  const bytes = readFileSync(recording);
  view(bytes.length).set(bytes);
  const verdict = new TextDecoder().decode(view(verify()));
  console.log(`${recording}: ${verdict}`);
  if (!verdict.startsWith("the same bits")) process.exitCode = 1;
}
