"""Compiles kernels that are written in Python, with no GPU. It imports once, and forks for each.

The arguments are the text of a route's module, and the folder that its package is installed in, if
that is not this Python's own. The module has prepare(), which imports the package, and
compile_here(options), which compiles the kernel.py of the current folder and names the outcome.

Each line of standard input is a JSON request: such a folder, the options, and a limit of CPU
seconds. The reply is a line with the child's wait status and its CPU microseconds. The child
leaves log.txt in the folder, and kernel.ptx if it got so far.
"""

import gc
import json
import os
import resource
import signal
import site
import sys
import tempfile
import traceback
import types
from typing import Any

# The child's exit codes, as routes/python/workers.cc reads them.
OUTCOMES = {"compiled": 0, "crashed": 1, "unsupported": 2, "rejected": 3, "broken": 125}


def run_child(route: types.ModuleType, folder: str, options: Any, seconds: int) -> int:
    os.chdir(folder)
    tempfile.tempdir = folder
    log = os.open("log.txt", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5))
    signal.alarm(60 + 20 * seconds)  # For one that neither ends nor uses the CPU.
    sys.path.insert(0, folder)
    gc.disable()  # It ends soon.
    return OUTCOMES[route.compile_here(options)]


def serve(route: types.ModuleType, request: str) -> str:
    fields = json.loads(request)
    child = os.fork()
    if child == 0:
        code = OUTCOMES["broken"]
        try:
            code = run_child(route, fields["folder"], fields["options"], fields["seconds"])
        except Exception:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(code)
    _, status, usage = os.wait4(child, 0)
    return f"done {status} {round(1e6 * (usage.ru_utime + usage.ru_stime))}"


def main(text: str, *folders: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Threads do not survive a fork.
    sys.dont_write_bytecode = True
    for folder in folders:
        site.addsitedir(folder)
    route = types.ModuleType("route")
    exec(compile(text, "route", "exec"), route.__dict__)
    route.prepare()
    # A child that collected the parent's garbage could wait for threads that it does not have.
    gc.collect()
    gc.freeze()
    for request in sys.stdin:
        print(serve(route, request), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
