"""What a reproducer of CuTe DSL needs beside routes/python/gpu.py.

routes/print/helpers.h says how it is cut up.
"""

import pathlib  # Always needed.
import re  # Needed by: kernel_named(
import tempfile  # Always needed.


# Always needed.
def build(function, arguments, options):
    folder = pathlib.Path(tempfile.mkdtemp())
    COMPILE(function, *arguments, options=f"{options} --keep-ptx --keep-cubin --dump-dir {folder}")  # noqa: F821
    return folder


# Needed by: kernel_named(
def kernel_named(name, folder):
    """Its cubin, and the longer name that it has there."""
    ptx, cubin = (next(folder.glob(files)).read_bytes() for files in ("*.ptx", "*.cubin"))
    return cubin, re.search(rf"\.entry ((kernel_cutlass_)?{name}(_\w*)?)\b", ptx.decode())[1]
