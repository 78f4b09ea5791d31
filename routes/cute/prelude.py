"""What a printed CuTe DSL kernel may start with; routes/print/helpers.h says how it is cut up.

The helpers keep to what every release from 4.4 on has, or ask first. The text is printed as it
stands, so a new layout would change the source of every seed.
"""

# The kernels use the imports that the helpers do not.
# ruff: noqa: E501, F401, I001
# fmt: off

import os  # Needed by: os.path
import shutil  # Needed by: shutil.
import subprocess  # Needed by: subprocess.
import tempfile  # Needed by: tempfile.
import cutlass  # Always needed.
import cutlass.cute as cute
from cutlass import Boolean, BFloat16, Float8E4M3FN, Float8E5M2, Float16, Float32, Float64
from cutlass import Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64
from cutlass._mlir import ir  # Needed by: ir.Vector
from cutlass._mlir.dialects import arith  # Needed by: arith.
from cutlass._mlir.dialects import llvm  # Needed by: llvm.
from cutlass.cute.nvgpu import cpasync  # Needed by: cpasync.

# Always needed.
AddressSpace = getattr(cutlass, "AddressSpace", None) or cute.AddressSpace
SIGNED = {8: Int8, 16: Int16, 32: Int32, 64: Int64}  # Needed by: SIGNED[
UNSIGNED = {8: Uint8, 16: Uint16, 32: Uint32, 64: Uint64}  # Needed by: UNSIGNED[


# Needed by: dynamic(
def dynamic(x):
    """The same value, which Python can no longer fold."""
    return type(x)(x.ir_value())


# Needed by: bitcast(
def bitcast(x, dtype):
    if x.dtype is dtype or not (x.dtype.is_float or dtype.is_float):
        return x.to(dtype)
    if hasattr(x, "bitcast"):
        return x.bitcast(dtype)
    if not isinstance(x, cute.TensorSSA):
        return dtype(arith.bitcast(dtype.mlir_type, x.ir_value()))
    vector = ir.VectorType.get([cute.size(x.shape)], dtype.mlir_type)
    return cute.TensorSSA(arith.bitcast(vector, x), x.shape, dtype)


# Needed by: constant(
def constant(dtype, bits):
    if dtype is Boolean:
        return dynamic(Boolean(bits != 0))
    half = 1 << (dtype.width - 1)
    return bitcast(dynamic(SIGNED[dtype.width]((bits + half) % (2 * half) - half)), dtype)


# Needed by: spread(
def spread(shape, x):
    return cute.full(shape, x, x.dtype)


# Needed by: like(
def like(x, number):
    one = dynamic(x.dtype(float(number))) if x.dtype.is_float else constant(x.dtype, number)
    return spread(x.shape, one) if isinstance(x, cute.TensorSSA) else one


# Needed by: choose(
def choose(condition, a, b):
    if isinstance(a, cute.TensorSSA):
        return cute.where(condition, a, b)
    return a.dtype(cutlass.select_(condition, a, b))


# Needed by: to_integer(
def to_integer(x, dtype):
    """x.to(dtype), and for a value out of range what the GPU's instruction gives."""
    wide = x if x.dtype.width >= 32 else x.to(Float32)
    end = 1 << (dtype.width - (1 if dtype.signed else 0))
    lowest = -end if dtype.signed else 0
    result = x.to(dtype)
    for_nan = 1 << (dtype.width - 1) if 64 in (x.dtype.width, dtype.width) else 0
    result = choose(wide >= like(wide, end), like(result, end - 1), result)
    result = choose(wide <= like(wide, lowest), like(result, lowest), result)
    return choose(wide != wide, like(result, for_nan), result)


# Needed by: saturated(
def saturated(narrow, x):
    """`narrow` is x in fp8. Past that format's range the DSL promises nothing."""
    most = 448 if narrow.dtype is Float8E4M3FN else 57344
    narrow = choose(x > like(x, most), like(narrow, most), narrow)
    return choose(x < like(x, -most), like(narrow, -most), narrow)


# Needed by: index(
def index(x, count):
    return Int32(Uint32(x) % Uint32(count))


# Needed by: zeros(
def zeros(dtype, size):
    tensor = cute.make_rmem_tensor(size, dtype)
    for i in range(size):
        tensor[i] = constant(dtype, 0)
    return tensor


# Needed by: view(
def view(tensor, start, shape, strides):
    return cute.make_tensor(tensor.iterator + start, cute.make_layout(shape, stride=strides))


# Needed by: memory(
def memory(pointer, offset, alignment, dtype, size):
    if not isinstance(offset, int):
        offset = cute.assume(offset, divby=alignment)
    return cute.make_tensor(cute.recast_ptr(pointer + offset, dtype=dtype), cute.make_layout(size))


# Needed by: copy_by(
def copy_by(bits, source, target, when=None):
    dtype = source.element_type
    size = bits // dtype.width
    pieces = cute.size(source) // size
    layout = cute.make_layout(((size, 1), pieces))
    predicates = None
    if when is not None:
        predicates = cute.make_rmem_tensor((1, pieces), Boolean)
        for piece in range(pieces):
            predicates[piece] = when
    atom = cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), dtype, num_bits_per_copy=bits)
    source, target = (cute.make_tensor(one.iterator, layout) for one in (source, target))
    cute.copy(atom, source, target, pred=predicates)


# Needed by: register_of(
def register_of(dtype):
    return Uint32 if dtype is Boolean else UNSIGNED[max(dtype.width, 16)]


def to_register(x):
    bits = x if x.dtype is Boolean else bitcast(x, UNSIGNED[x.dtype.width])
    return bits.to(register_of(x.dtype))


def from_register(x, dtype):
    bits = register_of(dtype)(x)
    return bits != Uint32(0) if dtype is Boolean else bitcast(bits.to(UNSIGNED[dtype.width]), dtype)


def constraints(dtype, operands):
    letters = {16: "h", 32: "r", 64: "l"}
    result = ["=" + letters[register_of(dtype).width]] if dtype else []
    return result + [letters[register_of(x.dtype).width] for x in operands]


# Needed by: ptx(
def ptx(code, dtype, *operands, volatile=False):
    result = llvm.inline_asm(
        register_of(dtype).mlir_type if dtype else None,
        [to_register(x).ir_value() for x in operands],
        code,
        ",".join(constraints(dtype, operands) + (["~{memory}"] if volatile else [])),
        has_side_effects=volatile,
    )
    return from_register(result, dtype) if dtype else None


# Needed by: keep(
def keep(*arguments):
    """The DSL would drop a parameter that the kernel does not use."""
    for x in arguments:
        number = Int64(x.toint() if hasattr(x, "toint") else x)
        llvm.inline_asm(None, [number.ir_value()], "", "l", has_side_effects=True)


# Needed by: extern(
def extern(code, dtype, *operands, through=None, inline=True):
    """As ptx(), in a device function of its own bitcode file. `through` is a kind of load."""
    clang = shutil.which("clang-19") or shutil.which("clang")
    if not clang or not hasattr(cute, "BitCode"):
        raise NotImplementedError("an extern function needs clang, and CuTe DSL 4.5 or later")
    extern.count = getattr(extern, "count", 0) + 1
    name = f"function{extern.count}"
    values = [to_register(x) for x in operands]
    types = [f"i{x.dtype.width}" for x in values]
    result = f"i{register_of(dtype).width}"
    parameters = [f"ptr %p{i}" if through else f"{t} %x{i}" for i, t in enumerate(types)]
    loads = [f"%x{i} = {through} {t}, ptr %p{i}" for i, t in enumerate(types) if through]
    arguments = ", ".join(f"{t} %x{i}" for i, t in enumerate(types))
    text = f"""
        define {result} @{name}({", ".join(parameters)}) {"" if inline else "noinline"} {{
          {" ".join(loads)}
          %r = call {result} asm "{code}", "{",".join(constraints(dtype, operands))}"({arguments})
          ret {result} %r
        }}"""
    path = os.path.join(tempfile.mkdtemp(), name + ".bc")
    command = [clang, "--target=nvptx64-nvidia-cuda", "-w", "-c", "-emit-llvm", "-xir", "-", "-o", path]
    subprocess.run(command, input=text, text=True, check=True)
    passed = []
    for x in values if through else []:
        passed.append(cute.make_rmem_tensor(1, x.dtype))
        passed[-1][0] = x
    passed = [tensor.iterator.llvm_ptr for tensor in passed] or values
    function = cute.ffi(
        name=name,
        params_types=[x.type if through else x.dtype for x in passed],
        return_type=register_of(dtype),
        inline=inline,
        source=cute.BitCode(path),
    )
    return from_register(function(*passed), dtype)


# Needed by: mbarrier_at(
def mbarrier_at(address):
    return cute.make_ptr(Int64, address, AddressSpace.smem, assumed_align=8)


# Needed by: descriptor_at(
def descriptor_at(pointer, space):
    maps = cutlass.utils.TensorMapManager(cutlass.utils.TensorMapUpdateMode.GMEM, 128)
    return maps.get_tensormap_ptr(pointer, space)


# Needed by: reducing(
def reducing(name):
    kinds = getattr(cute, "ReductionKind", None) or cpasync.copy.ReductionOp
    return cpasync.CopyReduceBulkTensorTileS2GOp(getattr(kinds, name))


# Needed by: tma_atom(
def tma_atom(op, pointer, dtype, extents, strides, box, swizzle):
    """The extents and strides are dynamic, so that the DSL joins no dimensions."""
    extents = tuple(dynamic(Int32(x)) for x in extents)
    strides = (1, *(cute.assume(dynamic(Int64(x)), divby=128 // dtype.width) for x in strides))
    tensor = cute.make_tensor(cute.recast_ptr(pointer, dtype=dtype), cute.make_layout(extents, stride=strides))
    layout = cute.make_layout(box)
    if swizzle:
        layout = cute.make_composed_layout(cute.make_swizzle(swizzle.bit_length() - 5, 4, 3), 0, layout)
    return tuple(cpasync.make_tiled_tma_atom(op, tensor, layout, box))[0]


# Needed by: tma_sides(
def tma_sides(atom, dtype, box, corner, address):
    tile = cute.make_ptr(dtype, address, AddressSpace.smem, assumed_align=128)
    sides = cute.make_tensor(tile, cute.make_layout(box)), cute.domain_offset(corner, cute.make_identity_tensor(box))
    return cpasync.tma_partition(atom, 0, cute.make_layout(1), *(cute.group_modes(x, 0, len(box)) for x in sides))


# Needed by: tma_load(
def tma_load(atom, *place, **options):
    tile, tensor = tma_sides(atom, *place)
    cute.copy(atom, tensor, tile, **options)


# Needed by: tma_store(
def tma_store(atom, *place, **options):
    cute.copy(atom, *tma_sides(atom, *place), **options)


# Needed by: tma_prefetch(
def tma_prefetch(atom, *place):
    cute.prefetch(atom, tma_sides(atom, *place)[1])
