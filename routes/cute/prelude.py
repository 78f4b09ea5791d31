"""What a printed CuTe DSL kernel may start with; routes/print/helpers.h says how it is cut up.

The helpers keep to what every release from 4.4 on has, or ask first. The text is printed as it stands.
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
from cutlass.cute.nvgpu import warp  # Needed by: warp.Ld warp.St warp.Mma

# Always needed.
AddressSpace = getattr(cutlass, "AddressSpace", None) or cute.AddressSpace
SIGNED = {8: Int8, 16: Int16, 32: Int32, 64: Int64}  # Needed by: SIGNED[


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
    zero = constant(dtype, 0)
    for i in range(size):
        tensor[i] = zero
    return tensor


# Needed by: view(
def view(tensor, start, shape, strides):
    return cute.make_tensor(tensor.iterator + start, cute.make_layout(shape, stride=strides))


# Needed by: view_composed(
def view_composed(tensor, start, shape, strides):
    return cute.composition(cute.domain_offset(start, cute.coalesce(tensor)), cute.make_layout(shape, stride=strides))


# Needed by: transposed_and_back(
def transposed_and_back(tensor, rows):
    order = cute.make_ordered_layout((rows, cute.size(tensor) // rows), (1, 0))
    return cute.composition(cute.composition(tensor, order), cute.right_inverse(order))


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


# Needed by: of_all_threads(
def of_all_threads(first, pitch, rows, columns):
    """The threads form a rectangle, by rows. Each has a tensor like `first`, `pitch` bytes apart."""
    step = pitch * 8 // first.element_type.width
    return cute.make_tensor(first.iterator, cute.make_layout((rows, (cute.size(first), columns)), stride=(columns * step, (1, step))))


# Needed by: own_tile(
def own_tile(tensor, thread):
    size, columns = tensor.shape[1]
    return cute.coalesce(cute.local_tile(tensor, (1, size), (thread // columns, thread % columns)))


# Needed by: own_quotient(
def own_quotient(tensor, thread):
    rows, (size, columns) = tensor.shape
    column, row = cute.idx2crd(thread, (columns, rows))
    return cute.coalesce(cute.zipped_divide(tensor, (1, size))[None, cute.crd2idx((row, column), cute.make_layout((rows, columns)))])


# Needed by: own_partition(
def own_partition(tensor, thread):
    rows, (_, columns) = tensor.shape
    threads = cute.make_ordered_layout((rows, 1, columns), (2, 1, 0))
    return cute.coalesce(cute.local_partition(cute.flatten(tensor), threads, thread))


# Needed by: tiled_copy(
def tiled_copy(bits, tensor, thread, registers, store=False):
    rows, (size, columns) = tensor.shape
    atom = cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), tensor.element_type, num_bits_per_copy=bits)
    copy = cute.make_tiled_copy_tv(atom, cute.make_ordered_layout((rows, columns), (1, 0)), cute.make_layout((1, size)))
    own = copy.get_slice(thread).partition_D(tensor) if store else copy.get_slice(thread).partition_S(tensor)
    registers = cute.make_tensor(registers.iterator, cute.make_layout(own.shape))
    cute.copy(copy, *((registers, own) if store else (own, registers)))


# Needed by: fragment(
def fragment(words, dtype):
    tensor = cute.make_rmem_tensor(len(words), words[0].dtype)
    for i, word in enumerate(words):
        tensor[i] = word
    shape = (len(words) * words[0].dtype.width // dtype.width, 1, 1)
    return cute.make_tensor(cute.recast_ptr(tensor.iterator, dtype=dtype), cute.make_layout(shape))


# Needed by: words_of(
def words_of(tensor):
    dtype = Float32 if tensor.element_type is Float32 else Uint32
    words = cute.recast_tensor(cute.coalesce(tensor), dtype)
    return [dtype(words[i]) for i in range(cute.size(words))]


# Needed by: matrix_row(
def matrix_row(op, address):
    pointer = cute.make_ptr(Float16, address, AddressSpace.smem, assumed_align=16)
    return cute.make_tensor(pointer, cute.make_layout((2 * op.num_matrices, 1, 1)))


# Needed by: load_matrices(
def load_matrices(op, address):
    registers = cute.make_rmem_tensor((2 * op.num_matrices, 1, 1), Float16)
    cute.copy(cute.make_copy_atom(op, Float16), matrix_row(op, address), registers)
    return words_of(registers)


# Needed by: store_matrices(
def store_matrices(op, words, address):
    cute.copy(cute.make_copy_atom(op, Float16), fragment(words, Float16), matrix_row(op, address))


# Needed by: mma(
def mma(op, a, b, c, in_place=True):
    factor = getattr(op, "ab_dtype", cutlass.TFloat32)
    sums = fragment(c, getattr(op, "acc_dtype", Float32))
    result = sums if in_place else fragment(c, sums.element_type)
    cute.gemm(cute.make_tiled_mma(op), result, fragment(a, factor), fragment(b, factor), sums)
    return words_of(result)


# Needed by: ptx(
def ptx(code, constraints, dtype, *operands):
    values = [x.ir_value() for x in operands]
    result = llvm.inline_asm(dtype.mlir_type if dtype else None, values, code, constraints, has_side_effects="memory" in constraints)
    return dtype(result) if dtype else None


# Needed by: keep(
def keep(*arguments):
    """The DSL would drop a parameter that the kernel does not use."""
    for x in arguments:
        number = Int64(x.toint() if hasattr(x, "toint") else x)
        llvm.inline_asm(None, [number.ir_value()], "", "l", has_side_effects=True)


# Needed by: bitcode(
def bitcode(source):
    clang = shutil.which("clang-19") or shutil.which("clang")
    if not clang or not hasattr(cute, "BitCode"):
        raise NotImplementedError("an extern function needs clang, and CuTe DSL 4.5 or later")
    path = os.path.join(tempfile.mkdtemp(), "library.bc")
    options = ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx70", "-O1", "-c", "-emit-llvm", "-xc", "-", "-o"]
    types = "typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;"
    if subprocess.run([clang, *options, path], input=types + source, text=True).returncode != 0:
        raise NotImplementedError("this clang does not take the extern functions")
    return cute.BitCode(path)


# Needed by: local(
def local(x):
    tensor = cute.make_rmem_tensor(1, x.dtype)
    tensor[0] = x
    return tensor.iterator.llvm_ptr


# Needed by: extern(
def extern(library, name, dtype, *operands, inline=True):
    types = [x.dtype if isinstance(x, cutlass.Numeric) else x.type for x in operands]
    return dtype(cute.ffi(name=name, params_types=types, return_type=dtype, inline=inline, source=library)(*operands))


# Needed by: address_of(
def address_of(number, space):
    return cute.make_ptr(Uint8, number, space).llvm_ptr


# Needed by: in_block(
def in_block(tile, rank):
    """The same tile in another block of the cluster."""
    code = "{ .reg .b64 t; cvt.u64.u32 t, $1; cvta.shared.u64 t, t; mapa.u64 $0, t, $2; }"
    return cute.make_ptr(Uint8, ptx(code, "=l,r,r", Uint64, tile.toint(), rank), AddressSpace.generic, assumed_align=16)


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
