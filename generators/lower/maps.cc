// Tensor maps on the device: reaching them, and making edited ones.

#include "generators/lower/code.h"

namespace warpsmith::generators {
namespace {

class MapEditor {
 public:
  MapEditor(Code& code, int tensor)
      : code_(code),
        tensor_(tensor),
        in_shared_(code.map_style().edits_in_shared && code.source().threads >= ir::kWarpSize),
        generic_(code.map_style().edits_generic) {}

  void Write() {
    const ir::Operand workspace = MapAddress(code_, tensor_);
    ir::Operand scratch;
    map_ = address_ = workspace;
    if (in_shared_) {
      std::vector<ir::Tile>& tiles = code_.lowered().program.tiles;
      tiles.push_back({ir::kTensorMapBytes});
      scratch = code_.TileAddress(static_cast<int>(tiles.size()) - 1);
      map_ = code_.Ask(ir::Type::kU64,
                       {Cat("cvt.u64.u32 $q0, ", Ref(scratch), "; cvta.shared.u64 $d, $q0"),
                        Cat("uint64_t(", SharedPointer("void", scratch), ")")});
      address_ = generic_ ? map_ : scratch;
    } else if (!generic_) {
      address_ = code_.Ask(ir::Type::kU64, {Cat("cvta.to.global.u64 $d, ", Ref(workspace))});
    }
    code_.If(code_.Compute("setp.eq.u32", {code_.Thread(), Number(0)}), [&] {
      CopyOriginal();
      ReplaceFields();
      if (in_shared_) return;
      code_.Do({"fence.proxy.tensormap::generic.release.gpu", "",
                "cuda::ptx::fence_proxy_tensormap_generic(cuda::ptx::sem_release, "
                "cuda::ptx::scope_gpu)"});
    });
    if (!in_shared_) return;
    code_.If(code_.Compute("setp.lt.u32", {code_.Thread(), Number(ir::kWarpSize)}), [&] {
      code_.Do({"bar.warp.sync -1", "__syncwarp()"});
      code_.Do({Cat("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu."
                    "sync.aligned [",
                    Ref(workspace), "], [", Ref(scratch), "], 128"),
                "",
                Cat("cuda::ptx::tensormap_cp_fenceproxy(cuda::ptx::sem_release, "
                    "cuda::ptx::scope_gpu, (void*)",
                    Ref(workspace), ", (void*)", Ref(map_), ", cuda::ptx::n32_t<128>{})")});
    });
  }

 private:
  void CopyOriginal() {
    const ir::Operand original = code_.Pointer(Binding::kOriginalMap, tensor_);
    std::string ptx;
    for (int at = 0; at < ir::kTensorMapBytes; at += 16) {
      Append(ptx, at > 0 ? "; " : "", "ld.v2.b64 {$q0, $q1}, [", Ref(original), "+", at,
             "]; st.v2.b64 [", Ref(map_), "+", at, "], {$q0, $q1}");
    }
    code_.Do({ptx, Cat("*(TensorMap*)", Ref(map_), " = *(const TensorMap*)", Ref(original))});
  }

  // `ordinal` is -1 for a field that has none.
  void Replace(std::string_view field, int ordinal, const ir::Operand& value, const char* type,
               const std::string& cuda_value) {
    const char* space = in_shared_ ? "shared" : "global";
    InstructionText spelling{Cat("tensormap.replace.tile.", field,
                                 generic_ ? "" : Cat(".", space, in_shared_ ? "::cta" : ""),
                                 ".b1024.", type, " [", Ref(address_), "], ",
                                 ordinal < 0 ? "" : Cat(ordinal, ", "), Ref(value))};
    // CUDA 12.8 has another name for the wrapper of element_stride.
    if (code_.library_knows_target() && field != "element_stride") {
      spelling.library =
          Cat("cuda::ptx::tensormap_replace_", field, "(cuda::ptx::space_", space, ", (void*)",
              Ref(map_), ", ", ordinal < 0 ? "" : Cat("cuda::ptx::n32_t<", ordinal, ">{}, "),
              cuda_value, ")");
    }
    code_.Do(spelling);
  }

  void ReplaceNumber(std::string_view field, int ordinal, int64_t number, int bits) {
    ir::Operand value = Number(number);
    if (code_.map_style().edits_by_register) value = code_.Compute(Cat("mov.u", bits), {value});
    Replace(field, ordinal, value, bits == 64 ? "b64" : "b32",
            Cat("uint", bits, "_t(", Ref(value), ")"));
  }

  void ReplaceChoice(std::string_view field, int before, int after) {
    if (before != after)
      Replace(field, -1, Number(after), "b32", Cat("cuda::ptx::n32_t<", after, ">{}"));
  }

  void ReplaceFields() {
    const ir::TensorShape& before = code_.source().tensors[tensor_].original;
    const ir::TensorShape& after = code_.source().tensors[tensor_].shape;
    const ir::Operand data = code_.Pointer(Binding::kDataPointer, tensor_);
    Replace("global_address", -1, data, "b64", Ref(data));
    if (before.rank() != after.rank()) ReplaceNumber("rank", -1, after.rank() - 1, 32);
    for (int i = 0; i < after.rank(); ++i) {
      const bool is_new = i >= before.rank();
      if (is_new || before.extents[i] != after.extents[i])
        ReplaceNumber("global_dim", i, after.extents[i], 32);
      if (i > 0 && (is_new || before.pitch(i) != after.pitch(i)))
        ReplaceNumber("global_stride", i - 1, after.pitch(i), 64);
      if (is_new || before.box[i] != after.box[i]) ReplaceNumber("box_dim", i, after.box[i], 32);
      if (is_new || before.step(i) != after.step(i) || before.interleave != after.interleave)
        ReplaceNumber("element_stride", i, after.step(i), 32);
    }
    ReplaceChoice("elemtype", ElementCode(before), ElementCode(after));
    ReplaceChoice("interleave_layout", before.interleave / 16, after.interleave / 16);
    ReplaceChoice("swizzle_mode", std::min(before.swizzle / 32, 3),
                  std::min(after.swizzle / 32, 3));
    ReplaceChoice("fill_mode", before.nan_fill, after.nan_fill);
  }

  Code& code_;
  int tensor_;
  bool in_shared_;
  bool generic_;
  ir::Operand map_;      // The generic address of the copy that is edited.
  ir::Operand address_;  // As tensormap.replace takes it.
};

// Spells what follows as the first statement that uses the tensor does.
void FollowUser(Code& code, int tensor) {
  const ir::Statement* user = FindStatement(code.source().body, [&](const ir::Statement& one) {
    return one.Is<ir::CopyStmt>() && *one.tensor() == tensor;
  });
  if (user != nullptr) code.Follow(*user);
}

}  // namespace

ir::Operand MapAddress(Code& code, int tensor) {
  switch (code.source().tensors[tensor].home) {
    case ir::Tensor::kParameter: return code.Pointer(Binding::kMapParameter, tensor);
    case ir::Tensor::kConstant: return code.Pointer(Binding::kConstantMap, tensor);
    case ir::Tensor::kOverride:
    case ir::Tensor::kGlobal: return code.Pointer(Binding::kMapPointer, tensor);
    default: break;
  }
  const ir::Operand workspace = code.Pointer(Binding::kWorkspace, tensor);
  return code.Compute("mad.wide.u32", {code.BlockNumber(), Number(ir::kTensorMapBytes), workspace});
}

void PrefetchMap(Code& code, int tensor) {
  const ir::Tensor::Home home = code.source().tensors[tensor].home;
  if (home > ir::Tensor::kConstant || code.map_style().prefetches_generic) {
    code.Do({Cat("prefetch.tensormap [", Ref(MapAddress(code, tensor)), "]")});
    return;
  }
  const bool constant = home == ir::Tensor::kConstant;
  const std::string& name =
      code.NameOf(constant ? Binding::kConstantMap : Binding::kMapParameter, tensor);
  const ir::Operand address = code.Ask(
      ir::Type::kU64,
      {"mov.u64 $d, " + name,
       Cat("__cvta_generic_to_", constant ? "constant" : "grid_constant", "(&", name, ")")});
  code.Do({Cat("prefetch.", constant ? "const" : "param", ".tensormap [", Ref(address), "]")});
}

bool EditMaps(Code& code) {
  const ir::Program& program = code.source();
  bool any = false;
  for (int i = 0; i < std::ssize(program.tensors); ++i) {
    if (program.tensors[i].home != ir::Tensor::kEdited) continue;
    FollowUser(code, i);
    MapEditor(code, i).Write();
    any = true;
  }
  return any;
}

void AcquireMaps(Code& code) {
  const ir::Program& program = code.source();
  for (int i = 0; i < std::ssize(program.tensors); ++i) {
    const ir::Tensor::Home home = program.tensors[i].home;
    if (home < ir::Tensor::kGlobal || home == ir::Tensor::kNoMap) continue;
    FollowUser(code, i);
    const char* scope = home == ir::Tensor::kEdited ? "gpu" : "sys";  // The host wrote the others.
    const std::string map = Ref(MapAddress(code, i));
    code.Do(
        {Cat("fence.proxy.tensormap::generic.acquire.", scope, " [", map, "], 128"), "",
         Cat("cuda::ptx::fence_proxy_tensormap_generic(cuda::ptx::sem_acquire, cuda::ptx::scope_",
             scope, ", (void*)", map, ", cuda::ptx::n32_t<128>{})")});
  }
}

}  // namespace warpsmith::generators
