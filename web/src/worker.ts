// Runs the Python engine, away from the thread that takes the typing.
import type { loadPyodide } from "pyodide";
import type { Message, Request } from "./protocol";

const folder = new URL("engine/", import.meta.url).href;
const tell = (message: Message) => postMessage(message);
const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

async function fetched(name: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(folder + name, options);
  if (!response.ok) throw new Error(`${name.split("?")[0]} is missing`);
  return response;
}

/** The engine's large files by name, with the bytes counted as they arrive. */
async function download(): Promise<Map<string, ArrayBuffer>> {
  const listing: Record<string, { size: number; version: string }> = await (await fetched("downloads.json")).json();
  const total = Object.values(listing).reduce((sum, { size }) => sum + size, 0);
  let arrived = 0;
  const counter = () =>
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        arrived += chunk.length;
        const text = `Downloading the engine: ${megabytes(arrived)} of ${megabytes(total)} MB`;
        tell({ kind: "loading", text, share: arrived / total });
        stream.enqueue(chunk);
      },
    });
  const files = Object.entries(listing).map(async ([name, { version }]) => {
    // Pyodide asks for its own files by their bare names, and then finds them in the browser's cache.
    const { body } = await fetched(/^py/.test(name) ? name : `${name}?${version}`);
    return [name, await new Response(body!.pipeThrough(counter())).arrayBuffer()] as const;
  });
  return new Map(await Promise.all(files));
}

async function start(): Promise<void> {
  const files = await download();
  tell({ kind: "loading", text: "Starting Python" });
  const pyodide: { loadPyodide: typeof loadPyodide } = await import(`${folder}pyodide.mjs`);
  const python = await pyodide.loadPyodide({ indexURL: folder, env: { SYMPY_CACHE_SIZE: "10000" } });
  tell({ kind: "loading", text: "Loading the mathematics" });
  python.FS.writeFile("/algebra.zip", new Uint8Array(files.get("algebra.zip")!));
  for (const name of ["libraries.zip", "derive.zip"])
    python.unpackArchive(files.get(name)!, "zip", { extractDir: "/site" });
  python.runPython("import sys; sys.path += ['/site', '/algebra.zip']");
  python.runPython("import gc; gc.set_threshold(100_000)"); // most objects live long
  const engine = python.pyimport("derivations.browser.answering");

  onmessage = ({ data: request }: MessageEvent<Request>) => {
    const reply: string =
      "file" in request
        ? engine.answer_file(request.file, python.toPy(request.content))
        : engine.answer(request.view, JSON.stringify(request.fields));
    tell({ kind: "reply", reply: JSON.parse(reply) });
  };
  tell({ kind: "ready" });
}

start().catch((error: Error) => tell({ kind: "failed", text: `The engine could not be loaded: ${error.message}` }));
