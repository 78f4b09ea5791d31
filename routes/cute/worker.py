"""The cute route's part of routes/python/server.py. It also leaves kernel.cubin."""

import importlib
import os
import re
import runpy
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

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


def outcome_of(error: BaseException) -> str:
    chain = causes_of(error)
    first = chain[-1]
    frames = [frame for one in chain for frame in traceback.extract_tb(one.__traceback__)]
    if isinstance(first, OSError | MemoryError | subprocess.CalledProcessError):
        return "broken"
    if isinstance(first, AssertionError) and not str(first):
        return "crashed"
    # The passes start only when the DSL's own checks have passed.
    if any(
        frame.name == "compile" and frame.filename.endswith("base_dsl/compiler.py")
        for frame in frames
    ):
        return "unsupported" if DECLINED.search(str(first)) else "crashed"
    # An older release lacks some of the words.
    if isinstance(first, AttributeError) and str(first).startswith("module 'cutlass"):
        return "unsupported"
    return (
        "rejected"
        if isinstance(first, NameError | SyntaxError | AttributeError | ImportError)
        else "unsupported"
    )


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


class Asked(BaseException):
    """It ends a user's script where that calls cute.compile."""


class Compiled(BaseException):
    """It ends a compile before the host code, which nothing would run, is made."""


def first_compile(cute: Any, folders: list[str]) -> tuple[Any, Any]:
    """The host function and its arguments: by their names, or else what the script compiles."""
    sys.path[1:1] = folders
    if "EXAMPLE_ARGUMENTS" in Path(SOURCE).read_text():
        module = importlib.import_module(Path(SOURCE).stem)
        return module.launch, module.EXAMPLE_ARGUMENTS

    def ask(function: Any, *arguments: Any, **_: Any) -> None:
        raise Asked(function, arguments)

    real, cute.compile, sys.argv = cute.compile, ask, [SOURCE]
    try:
        runpy.run_path(os.path.abspath(SOURCE), run_name="__main__")
    except Asked as asked:
        return asked.args[0], asked.args[1]
    finally:
        cute.compile = real
    raise NameError("it never calls cute.compile, and has no launch and EXAMPLE_ARGUMENTS")


def compile_here(options: Any) -> str:
    cute = sys.modules["cutlass.cute"]
    os.mkdir("dump")
    try:
        launch, arguments = first_compile(cute, options["folders"])
        words = options["cute"] + " --keep-ptx --keep-cubin --dump-dir dump"
        cute.compile(launch, *arguments, options=words)
    except Compiled:
        pass
    except Exception as error:  # The DSL has no common base for its errors.
        sys.stdout.flush()
        LOG.write_text(describe(error, LOG.read_text(errors="replace")))
        for ptx in Path("dump").glob("*.ptx"):
            Path("kernel.ptx").write_text(ptx.read_text().rstrip("\0"))
        return outcome_of(error)
    keep_outputs()
    return "compiled"


def prepare() -> None:
    # A cache would hide a compile.
    os.environ.update(CUTE_DSL_NO_CACHE="1", CUTE_DSL_DISABLE_FILE_CACHING="1")
    for name in ("cutlass.cute", "cutlass.utils"):
        importlib.import_module(name)

    def stop(*_: Any, **__: Any) -> None:
        raise Compiled

    sys.modules["cutlass.base_dsl.compiler"].Compiler.jit = stop
    # For a log that is off, the DSL would print all earlier kernels before each kernel.
    sys.modules["cutlass._mlir.dialects.gpu"].GPUModuleOp.__str__ = lambda _: "gpu.module"
