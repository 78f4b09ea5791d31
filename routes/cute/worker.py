"""Compiles CuTe DSL kernels with no GPU. It imports the DSL once, and forks for each kernel.

The one argument is the folder that the DSL is installed in. Each line of standard input is a JSON
request: a folder that holds kernel.py, the DSL's options, and a limit of CPU seconds. The reply is
a line with the child's wait status and its CPU microseconds. The child leaves log.txt in the
folder, and if it exits with 0, kernel.ptx and kernel.cubin.
"""

import importlib
import json
import os
import re
import resource
import signal
import site
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

# The child's exit codes, as routes/cute/workers.cc reads them.
COMPILED = 0
CRASHED = 1
UNSUPPORTED = 2
REJECTED = 3
BROKEN = 125

SOURCE = "kernel.py"
LOG = Path("log.txt")
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
# How a pass says that it does not do something.
DECLINED = re.compile(r"unsupported|not supported|only support", re.IGNORECASE)


def causes_of(error: BaseException) -> list[BaseException]:
    """The error and those that it wraps, the first cause last."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def outcome_of(error: BaseException) -> int:
    chain = causes_of(error)
    first = chain[-1]
    frames = [frame for one in chain for frame in traceback.extract_tb(one.__traceback__)]
    if isinstance(first, OSError | MemoryError | subprocess.CalledProcessError):
        return BROKEN
    if isinstance(first, AssertionError) and not str(first):
        return CRASHED
    # The passes start only when the DSL's own checks have passed.
    if any(
        frame.name == "compile" and frame.filename.endswith("base_dsl/compiler.py")
        for frame in frames
    ):
        return UNSUPPORTED if DECLINED.search(str(first)) else CRASHED
    return REJECTED if isinstance(first, NameError | SyntaxError | AttributeError) else UNSUPPORTED


def describe(error: BaseException, printed: str) -> str:
    """The first line that says "error" or "assert" is the one that tells failures apart."""
    chain = causes_of(error)
    first = chain[-1]
    lines = [line for line in printed.splitlines() if line and not line.startswith("warning")]
    # LLVM's verifier prints what is wrong, and then the DSL raises the same error for anything.
    text = "error: " + "\n".join(lines) + "\n" if lines else ""
    place = traceback.extract_tb(first.__traceback__)[-1:]
    if isinstance(first, AssertionError) and place:
        text = f"assertion in {place[0].name}: {place[0].line}\n{text}"
    return COLOURS.sub("", text + "\n".join([*(str(one) for one in chain), type(first).__name__]))


def only_file(pattern: str) -> Path:
    (path,) = Path("dump").glob(pattern)
    return path


def keep_outputs() -> None:
    """Gives the kernel the name that it has in the source, for a long one with its types."""
    ptx = only_file("*.ptx").read_text().rstrip("\0")
    cubin = only_file("*.cubin").read_bytes()
    for long, short in re.findall(r"\.entry (kernel_cutlass_(k\d+)_\w*)", ptx):
        ptx = ptx.replace(long, short)
        # A string table is indexed by offset, so the rest of the old name is only padding.
        cubin = cubin.replace(long.encode() + b"\0", short.encode().ljust(len(long) + 1, b"\0"))
    Path("kernel.ptx").write_text(ptx)
    Path("kernel.cubin").write_bytes(cubin)


def compile_here(options: str) -> int:
    cute = sys.modules["cutlass.cute"]
    sys.path.insert(0, os.getcwd())
    os.mkdir("dump")
    try:
        module = importlib.import_module(Path(SOURCE).stem)
        options += " --keep-ptx --keep-cubin --dump-dir dump"
        cute.compile(module.launch, *module.EXAMPLE_ARGUMENTS, options=options)
    except Exception as error:  # The DSL has no common base for its errors.
        # Release 4.4 goes on to load the kernel, which needs a driver.
        if not any(type(one).__name__ == "CudaDriverDependencyError" for one in causes_of(error)):
            sys.stdout.flush()
            LOG.write_text(describe(error, LOG.read_text(errors="replace")))
            return outcome_of(error)
    keep_outputs()
    return COMPILED


def run_child(folder: str, options: str, seconds: int) -> int:
    os.chdir(folder)
    tempfile.tempdir = folder
    log = os.open(LOG, os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5))
    signal.alarm(60 + 20 * seconds)  # For one that neither ends nor uses the CPU.
    return compile_here(options)


def serve(request: str) -> str:
    fields = json.loads(request)
    child = os.fork()
    if child == 0:
        code = BROKEN
        try:
            code = run_child(fields["folder"], fields["options"], fields["seconds"])
        except Exception:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(code)
    _, status, usage = os.wait4(child, 0)
    return f"done {status} {round(1e6 * (usage.ru_utime + usage.ru_stime))}"


def main() -> None:
    # Threads do not survive a fork, and a cache would hide a compile.
    os.environ.update(
        OPENBLAS_NUM_THREADS="1", CUTE_DSL_NO_CACHE="1", CUTE_DSL_DISABLE_FILE_CACHING="1"
    )
    sys.dont_write_bytecode = True
    site.addsitedir(sys.argv[1])
    for name in ("cutlass.cute", "cutlass.utils"):
        importlib.import_module(name)
    for request in sys.stdin:
        print(serve(request), flush=True)


if __name__ == "__main__":
    main()
