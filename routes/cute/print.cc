#include "routes/cute/print.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "routes/cute/prelude.py.h"
#include "routes/cute/writer.h"
#include "routes/print/helpers.h"
#include "routes/print/launches.h"

namespace warpsmith::routes {
namespace {

void EmitBlock(CuteWriter& writer, const ir::Block& block);

template <typename... Pieces>
void EmitUnder(CuteWriter& writer, const ir::Block& block, const Pieces&... head) {
  writer.Open(head...);
  EmitBlock(writer, block);
  writer.Close();
}

void EmitIf(CuteWriter& writer, const ir::IfStmt& branch, ir::IfStyle style) {
  if (!style.arms_in_turn) {
    EmitUnder(writer, branch.arms[0], "if ", writer.ConditionText(branch.condition));
    if (!branch.arms[1].empty()) EmitUnder(writer, branch.arms[1], "else");
    return;
  }
  // The two sides in turn, told apart at compile time.
  const std::string taken = writer.Fresh("taken");
  const std::string side = writer.Fresh("side");
  writer.Line(taken, " = ", writer.ConditionText(branch.condition));
  writer.Open("for ", side, " in cutlass.range_constexpr(2)");
  writer.Open("if cutlass.const_expr(", side, " == 0)");
  EmitUnder(writer, branch.arms[0], "if ", taken);
  writer.Close();
  EmitUnder(writer, branch.arms[1], "elif not ", taken);
  writer.Close();
}

void EmitSwitch(CuteWriter& writer, const ir::SwitchStmt& branch) {
  const std::string choice = writer.Fresh("choice");
  writer.Line(choice, " = ", writer.IndexText(branch.selector));
  for (size_t i = 0; i < branch.cases.size(); ++i) {
    EmitUnder(writer, branch.cases[i], i == 0 ? "if " : "elif ", choice, " == ", i);
  }
}

void EmitLoop(CuteWriter& writer, const ir::LoopStmt& loop, ir::LoopStyle style) {
  constexpr int kMostUnrolled = 4;
  if (loop.until)
    return EmitUnder(writer, loop.body, "while not ", writer.ElementText(*loop.until));
  const std::string pass = writer.Fresh("pass");
  const std::string trips = writer.IndexText(loop.trips);
  if (style.as_while) {
    const std::string end = writer.Fresh("end");
    writer.Line(pass, ", ", end, " = Int32(0), ", trips);
    writer.Open("while ", pass, " < ", end);
  } else if (style.unrolled && !loop.trips.dynamic() && loop.trips.offset <= kMostUnrolled) {
    writer.Open("for ", pass, " in cutlass.range_constexpr(", trips, ")");
  } else {
    writer.Open("for ", pass, " in cutlass.range(", trips,
                style.unroll_factor == 0 ? "" : Cat(", unroll=", style.unroll_factor), ")");
  }
  if (loop.counter) {
    writer.Line(writer.ElementText(*loop.counter), " = ",
                CuteBitCast(Cat("dynamic(Int32(", pass, "))"), ir::Type::kS32,
                            writer.program().Of(*loop.counter).type));
  }
  EmitBlock(writer, loop.body);
  if (style.as_while) writer.Line(pass, " += 1");
  writer.Close();
}

void EmitBlock(CuteWriter& writer, const ir::Block& block) {
  for (const ir::Statement& statement : block) {
    const std::optional<ir::Guard>& guard = statement.guard;
    const bool branches = guard && !IsPredicatedCopy(writer.program(), statement);
    if (branches) writer.Open("if ", writer.ConditionText(*guard));
    if (const auto* apply = statement.As<ir::ApplyStmt>()) {
      EmitCuteApply(writer, *apply, {statement.style});
    } else if (const auto* recast = statement.As<ir::RecastStmt>()) {
      EmitCuteRecast(writer, *recast);
    } else if (statement.Is<ir::AccessStmt>()) {
      EmitCuteAccess(writer, statement);
    } else if (const auto* branch = statement.As<ir::IfStmt>()) {
      EmitIf(writer, *branch, {statement.style});
    } else if (const auto* choice = statement.As<ir::SwitchStmt>()) {
      EmitSwitch(writer, *choice);
    } else if (const auto* loop = statement.As<ir::LoopStmt>()) {
      EmitLoop(writer, *loop, {statement.style});
    } else if (const auto* call = statement.As<ir::CallStmt>()) {
      writer.call = call;
      writer.call_style = statement.style;
      EmitBlock(writer, call->body);
      writer.call = nullptr;
    } else {
      EmitCuteInstruction(writer, *statement.As<ir::InstructionStmt>(), statement.style);
    }
    if (branches) writer.Close();
  }
}

// Finds the variables that must start at zero: all tensors that are used, and each scalar that is
// not written first and then used only in the block of that write.
void FindZeroed(const CuteWriter& writer, const ir::Block& block, std::set<int> written,
                std::set<int>& ever_written, std::set<int>& zeroed) {
  const auto use = [&](int variable) {
    if (variable != ir::kNoVariable && !written.contains(variable)) zeroed.insert(variable);
  };
  for (const ir::Statement& statement : block) {
    ForEachSource(statement, [&](const ir::Operand& source) { use(source.variable); });
    ForEachIndex(statement, [&](const ir::Index& index) { use(index.variable); });
    if (const auto* access = statement.As<ir::AccessStmt>()) use(access->place_variable);
    if (const ir::Operand* target = statement.target()) {
      const bool defines = !writer.IsTensor(target->variable) && !statement.guard &&
                           statement.shape().empty() && statement.blocks().empty() &&
                           ever_written.insert(target->variable).second;
      if (defines) written.insert(target->variable);
      use(target->variable);
    }
    for (const ir::Block& nested : statement.blocks())
      FindZeroed(writer, nested, written, ever_written, zeroed);
  }
}

// One parameter of the kernel, and how the host function comes by it.
struct Parameter {
  std::string name;
  std::string type;       // Of the host function's own parameter.
  std::string atom = {};  // If not empty, the kernel gets this, made from that pointer.
};

constexpr const char* kPointer = "cute.Pointer";

std::string AtomOf(const ir::Program& program, int number, const std::string& pointer) {
  const ir::TensorShape& shape = program.tensors[number].shape;
  const ir::Statement* copy = CopyOfAtom(program, number);
  std::string op = "cpasync.CopyBulkTensorTileG2SOp()";
  const auto* load = copy != nullptr ? copy->As<ir::TmaLoadStmt>() : nullptr;
  if (load != nullptr && load->multicast) op = "cpasync.CopyBulkTensorTileG2SMulticastOp()";
  if (copy != nullptr && copy->Is<ir::TmaStoreStmt>()) {
    op = copy->reduction() == ir::Reduction::kNone
             ? "cpasync.CopyBulkTensorTileS2GOp()"
             : Cat("reducing(\"", absl::AsciiStrToUpper(std::string(Name(copy->reduction()))),
                   "\")");
  }
  std::vector<int> strides;
  for (int i = 1; i < shape.rank(); ++i)
    strides.push_back(static_cast<int>(shape.pitch(i) / SizeOf(shape.element)));
  return Cat("tma_atom(", op, ", ", pointer, ", ", CuteType(shape.element), ", ",
             CuteTuple(shape.extents), ", ", CuteTuple(strides), ", ", CuteTuple(shape.box), ", ",
             shape.swizzle, ")");
}

// It says the type, as kernels share the host's parameters by their names.
std::string BitsName(const ir::Program& program, size_t variable) {
  return Cat("v", variable, "_as_u", Bits(program.variables[variable].type));
}

std::vector<Parameter> ParametersOf(const ir::Program& program) {
  std::vector<Parameter> parameters = {{"out", kPointer}, {"inputs", kPointer}};
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const ir::Variable& variable = program.variables[i];
    if (variable.role == ir::Variable::kParameter)
      parameters.push_back({BitsName(program, i), Cat("Uint", Bits(variable.type))});
  }
  for (const generators::Binding& binding : generators::BindingsOf(program, "")) {
    if (binding.kind == generators::Binding::kMapParameter ||
        binding.kind == generators::Binding::kOriginalMap) {
      const std::string name = Cat("atom", binding.tensor);
      parameters.push_back({name, kPointer, AtomOf(program, binding.tensor, name)});
    } else {
      parameters.push_back(
          {binding.name, binding.kind == generators::Binding::kPolicy ? "Uint64" : kPointer});
    }
  }
  return parameters;
}

void EmitDeclarations(CuteWriter& writer, const generators::Lowered& lowered) {
  const ir::Program& program = lowered.program;
  writer.Line("record = cute.arch.thread_idx()[0]",
              program.blocks > 1 ? Cat(" + ", program.threads, " * cute.arch.block_idx()[0]") : "");
  writer.Line("own_input = inputs + cute.assume(record * ", program.input_bytes, ", divby=16)");
  writer.Line("own_output = out + cute.assume(record * ", program.output_bytes, ", divby=16)");
  for (size_t i = 0; i < program.tiles.size(); ++i)
    writer.Line("tile", i, " = cute.arch.alloc_smem(Uint8, ", program.tiles[i].bytes, ", ",
                lowered.tile_alignment, ")");
  if (lowered.mbarriers > 0)
    writer.Line("mbarriers = cute.arch.alloc_smem(Int64, ", lowered.mbarriers, ", 8)");
  std::set<int> ever_written;
  std::set<int> zeroed;
  FindZeroed(writer, program.body, {}, ever_written, zeroed);
  for (const int i : zeroed) {
    const auto& [type, size, role] = program.variables[i];
    std::string value =
        writer.IsTensor(i) ? Cat("zeros(", CuteType(type), ", ", size, ")") : CuteConstant(type, 0);
    if (role == ir::Variable::kParameter)
      value = CuteBitCast(BitsName(program, i), ir::UnsignedType(Bits(type)), type);
    if (role >= ir::Variable::kThreadId)
      value = Cat(CuteType(type), "(cute.arch.",
                  role == ir::Variable::kThreadId ? "thread" : "block", "_idx()[0])");
    writer.Line("v", i, " = ", value);
  }
}

// What the kernels of a module add to it.
struct Module {
  std::string library;
  std::string kernels;
  std::vector<Parameter> host_parameters;
  std::string launches;
};

void AddKernel(const ir::Program& source, const ir::Build& build, const std::string& name,
               const std::vector<Parameter>& parameters, Module& module) {
  generators::Lowered lowered = generators::Lower(source, build, "", &kCuteAtoms);
  generators::RemoveJumps(lowered.program);
  CuteWriter writer(lowered.program, name);
  std::vector<std::string> declared;
  std::vector<std::string> kept;
  for (const auto& [parameter, type, atom] : parameters) {
    declared.push_back(Cat(parameter, ": ", atom.empty() ? type : "cute.CopyAtom"));
    if (atom.empty()) kept.push_back(parameter);
  }
  writer.Line("\n\n@cute.kernel");
  writer.Open("def ", name, "(", absl::StrJoin(declared, ", "), ")");
  writer.Line("keep(", absl::StrJoin(kept, ", "), ")");
  for (size_t i = 0; i < source.tensors.size(); ++i) {
    // That keeps the atom, which no copy reads, among the parameters.
    if (source.tensors[i].home == ir::Tensor::kOverride)
      writer.Line("cpasync.prefetch_descriptor(atom", i, ")");
  }
  EmitDeclarations(writer, lowered);
  EmitBlock(writer, lowered.program.body);
  writer.Close();
  module.library += writer.library;
  module.kernels += writer.text();
}

// The host function is only compiled, so its kernels may share parameters.
void AddLaunch(const ir::Program& program, const std::string& name,
               const std::vector<Parameter>& parameters, Module& module) {
  std::vector<std::string> passed;
  for (const Parameter& parameter : parameters) {
    if (std::ranges::count(module.host_parameters, parameter.name, &Parameter::name) == 0)
      module.host_parameters.push_back(parameter);
    passed.push_back(parameter.atom.empty() ? parameter.name : parameter.atom);
  }
  Append(module.launches, "    ", name, "(", absl::StrJoin(passed, ", "), ").launch(grid=(",
         program.blocks, ", 1, 1), block=(", program.threads, ", 1, 1)",
         program.cluster > 1 ? Cat(", cluster=(", program.cluster, ", 1, 1)") : "", ")\n");
}

std::string HostOf(const Module& module) {
  std::vector<std::string> declared;
  std::vector<std::string> examples;
  for (const auto& [name, type, atom] : module.host_parameters) {
    declared.push_back(Cat(name, ": ", type));
    examples.push_back(type == kPointer ? "POINTER" : type + "(0)");
  }
  return Cat(
      "\n\n@cute.jit\ndef launch(", absl::StrJoin(declared, ", "), "):\n", module.launches,
      "\n\nPOINTER = cute.runtime.make_ptr(Uint8, 0, AddressSpace.gmem, assumed_align=128)\n",
      "EXAMPLE_ARGUMENTS = [", absl::StrJoin(examples, ", "), "]\n");
}

}  // namespace

std::string EmitCute(std::span<const ir::Program* const> programs, const ir::Build& build) {
  Module module;
  for (int i = 0; i < std::ssize(programs); ++i) {
    const std::vector<Parameter> parameters = ParametersOf(*programs[i]);
    AddKernel(*programs[i], build, KernelName(i, build), parameters, module);
    AddLaunch(*programs[i], KernelName(i, build), parameters, module);
  }
  const std::string code = Cat(
      module.library.empty() ? ""
                             : Cat("\n\nLIBRARY = bitcode(r\"\"\"\n", module.library, "\"\"\")\n"),
      module.kernels, HostOf(module));
  return HelpersOf(code, embedded::prelude_py) + code;
}

}  // namespace warpsmith::routes
