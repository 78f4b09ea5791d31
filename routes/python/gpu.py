"""How a reproducer launches a cubin, with only the driver.

routes/print/helpers.h says how it is cut up, and scripts.cc writes the calls.
"""

import ctypes  # Needed by: Gpu(
import sys


# Needed by: Gpu(
class Gpu:
    def __init__(self):
        try:
            self.driver = ctypes.CDLL("libcuda.so.1")
        except OSError:
            print("it compiles, and running it needs a GPU")
            sys.exit(2)
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        if error := self.driver[name](*arguments):
            sys.exit(f"FAIL: {name} gave error {error}")

    def upload(self, digits):
        data, address = bytes.fromhex(digits), ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address

    # Needed by: .point_to_rows(
    def point_to_rows(self, address, *offsets):
        table = (ctypes.c_uint64 * len(offsets))(*(address.value + at for at in offsets))
        self.call("cuMemcpyHtoD_v2", address, table, ctypes.c_size_t(8 * len(offsets)))

    # Needed by: .tensor_map(
    def tensor_map(self, address, element, extents, pitches, box, steps, *codes):
        room = ctypes.create_string_buffer(256)
        made = ctypes.c_void_p(-ctypes.addressof(room) // 128 * -128)
        wide = [(ctypes.c_uint64 * 5)(*numbers) for numbers in (extents, pitches)]
        narrow = [(ctypes.c_uint32 * 5)(*numbers) for numbers in (box, steps)]
        self.call(
            "cuTensorMapEncodeTiled", made, element, len(box), address, *wide, *narrow, *codes
        )
        return ctypes.string_at(made, 128)

    # Needed by: Gpu(
    def launch(self, cubin, name, grid, block, shared, *arguments, cluster=()):
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), cubin)
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, name.encode())
        self.call("cuFuncSetAttribute", kernel, 8, shared)  # The most dynamic shared memory.
        for attribute, size in enumerate(cluster, 11):  # It fails if the kernel has its own.
            self.driver.cuFuncSetAttribute(kernel, attribute, size)
        values = (ctypes.c_char_p * len(arguments))(*map(bytes, arguments))
        self.call("cuLaunchKernel", kernel, *grid, *block, shared, None, values, None)
        self.call("cuCtxSynchronize")

    def expect(self, address, digits):
        """A byte that may be anything is ??."""
        data = ctypes.create_string_buffer(len(digits) // 2)
        self.call("cuMemcpyDtoH_v2", data, address, ctypes.c_size_t(len(data)))
        for i, byte in enumerate(data.raw):
            if digits[2 * i : 2 * i + 2] not in ("??", f"{byte:02x}"):
                sys.exit(f"FAIL: byte {i} is {byte:02x}, not {digits[2 * i : 2 * i + 2]}")
