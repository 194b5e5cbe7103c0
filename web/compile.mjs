// Compiles a folder with the browser's own Python. From source, SymPy alone takes many seconds to import there.
import { loadPyodide } from "pyodide";

const [folder, optimisation] = process.argv.slice(2);
const python = await loadPyodide();
python.mountNodeFS("/packed", folder);
const compile = python.pyimport("compileall").compile_dir;
process.exitCode = compile.callKwargs("/packed", { quiet: 1, legacy: true, optimize: Number(optimisation) }) ? 0 : 1;
