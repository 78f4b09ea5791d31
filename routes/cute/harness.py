"""The host code of a reproducer. routes/print/helpers.h says how it is cut up.

reproducer.cc puts the kernel in the place of its import, and replaces TARGET, OPTIONS and the call
of run_and_check.
"""

import ctypes  # Needed by: ctypes.
import os  # Always needed.
import sys  # Needed by: sys.

os.environ["CUTE_DSL_ARCH"] = "TARGET"  # Always needed.
os.environ["CUTE_DSL_NO_CACHE"] = "1"

from cuda.bindings import driver as cuda  # Needed by: cuda.
from kernel import EXAMPLE_ARGUMENTS, cute, launch, run_and_check  # Always needed.


# Needed by: checked(
def checked(result):
    if result[0] != cuda.CUresult.CUDA_SUCCESS:
        sys.exit(f"FAIL: {result[0]}")
    return result[-1]


# Needed by: upload(
def upload(digits):
    data = bytes.fromhex(digits)
    address = checked(cuda.cuMemAlloc(len(data)))
    checked(cuda.cuMemcpyHtoD(address, data, len(data)))
    return int(address)


# Needed by: descriptor(
def descriptor(address, element, extents, pitches, box, swizzle):
    made = checked(
        cuda.cuTensorMapEncodeTiled(
            cuda.CUtensorMapDataType(element),
            len(box),
            address,
            [cuda.cuuint64_t(x) for x in extents],
            [cuda.cuuint64_t(x) for x in pitches or [0]],
            [cuda.cuuint32_t(x) for x in box],
            [cuda.cuuint32_t(1) for _ in box],
            cuda.CUtensorMapInterleave(0),
            cuda.CUtensorMapSwizzle(swizzle),
            cuda.CUtensorMapL2promotion(0),
            cuda.CUtensorMapFloatOOBfill(0),
        )
    )
    return upload(ctypes.string_at(made.getPtr(), 128).hex())


# Needed by: expect(
def expect(address, digits):
    """A byte that the PTX ISA leaves open is ??."""
    data = bytearray(len(digits) // 2)
    checked(cuda.cuMemcpyDtoH(data, address, len(data)))
    for i, byte in enumerate(data):
        if digits[2 * i : 2 * i + 2] not in ("??", f"{byte:02x}"):
            sys.exit(f"FAIL: byte {i} is {byte:02x}, not {digits[2 * i : 2 * i + 2]}")


# Needed by: start_gpu(
def start_gpu():
    try:
        started = cuda.cuInit(0)[0] == cuda.CUresult.CUDA_SUCCESS
    except Exception:  # There is no driver.
        started = False
    if not started:
        print("it compiles, and running it needs a GPU")
        sys.exit(2)
    checked(
        cuda.cuCtxSetCurrent(checked(cuda.cuDevicePrimaryCtxRetain(checked(cuda.cuDeviceGet(0)))))
    )


# Always needed.
def main():
    compiled = cute.compile(launch, *EXAMPLE_ARGUMENTS, options="OPTIONS")
    run_and_check(compiled)
    print("PASS")


if __name__ == "__main__":
    main()
