"""What a reproducer of Triton needs beside routes/python/gpu.py.

routes/print/helpers.h says how it is cut up.
"""

import subprocess  # Needed by: subprocess.
from pathlib import Path  # Needed by: Path(


# Needed by: assemble(
def assemble(compiled, *options):
    """The cubin, with other options of ptxas than Triton's own."""
    tools = Path(importlib.import_module("triton").__file__).parent / "backends/nvidia/bin"  # noqa: F821
    Path("repro.ptx").write_text(compiled.asm["ptx"])
    ptxas = max(tools.glob("ptxas*"))
    subprocess.run([ptxas, *options, "repro.ptx", "-o", "repro.cubin"], check=True)
    return Path("repro.cubin").read_bytes()


# Needed by: launch_tiles(
def launch_tiles(gpu, compiled, cubin, grid, *arguments):
    facts = compiled.metadata
    room = getattr(facts, "global_scratch_size", 0) * grid[0] * grid[1] * grid[2]
    arguments += (gpu.upload("00" * max(room, 1)), bytes(8))
    gpu.launch(cubin, facts.name, grid, (32 * facts.num_warps, 1, 1), facts.shared, *arguments)
