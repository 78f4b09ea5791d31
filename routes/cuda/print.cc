#include "routes/cuda/print.h"

#include <algorithm>
#include <functional>

#include "generators/lower/lower.h"
#include "routes/cuda/prelude.h"
#include "routes/cuda/writer.h"
#include "routes/print/launches.h"

namespace warpsmith::routes {
namespace {

std::string ConstantText(CudaWriter& writer, const ir::Op& op, int position, uint64_t bits) {
  const ir::Type type = op.operands[position];
  if (!writer.constants || position == op.literal_operand || type == ir::Type::kPred)
    return CudaLiteral(type, bits);
  const ir::Type raw = ir::UnsignedType(Bits(type));
  writer.constants->push_back(bits);
  return CudaBitCast(Cat(CudaType(raw), "(constants[", writer.constants->size() - 1, "])"), raw,
                     type);
}

// twiddled_widen computes with subnormal f32s, so it is right only where they are kept.
int StyleIn(const ir::Build& build, const ir::Op& op, int style) {
  const bool unfit = build.Allows(ir::BuildOption::kFtz) &&
                     op.SpellingFor(ir::kCudaLanguage, style).starts_with("twiddled_widen");
  return unfit ? 0 : style;
}

void EmitApply(CudaWriter& writer, const ir::ApplyStmt& apply, ir::ApplyStyle style) {
  const ir::Program& program = writer.program();
  std::vector<std::string> position;
  for (const int extent : apply.shape) {
    const std::string& counter = position.emplace_back(1, "ijk"[position.size()]);
    if (style.has_pragma) writer.Line(style.rolled ? "#pragma unroll 1" : "#pragma unroll");
    writer.Open("for (int ", counter, " = 0; ", counter, " < ", extent, "; ++", counter, ") ");
  }
  std::vector<std::string> sources;
  for (int i = 0; i < apply.op->arity(); ++i) {
    const ir::Operand& source = apply.sources[i];
    const ir::Type type = apply.op->operands[i];
    sources.push_back(source.is_constant() ? ConstantText(writer, *apply.op, i, source.constant)
                                           : CudaBitCast(writer.ElementText(source, position),
                                                         program.Of(source).type, type));
  }
  writer.Line(CudaAssignment(*apply.op, StyleIn(writer.module().build, *apply.op, style.number),
                             writer.ElementText(apply.target, position),
                             program.Of(apply.target).type, sources));
  for (size_t i = 0; i < position.size(); ++i) writer.Close();
}

void EmitInstruction(CudaWriter& writer, const ir::InstructionStmt& statement) {
  const ir::Instruction& instruction = *statement.instruction;
  const auto elements = [&](const ir::Operand& view, const ir::Fragment& fragment) {
    CudaFragment text{view.is_constant() ? std::nullopt
                                         : std::optional(writer.program().Of(view).type)};
    for (int number = 0; number < fragment.count; ++number) {
      text.elements.push_back(view.is_constant() ? Cat(SignExtend(view.constant, 32))
                                                 : writer.ElementText(view, {Cat(number)}));
    }
    return text;
  };
  std::vector<CudaFragment> sources(statement.sources.size());
  for (size_t i = 0; i < statement.sources.size(); ++i)
    sources[i] = elements(statement.sources[i], instruction.operands[i]);
  writer.Line(
      CudaInstruction(instruction, elements(statement.target, instruction.result), sources));
}

// Whether a `break` in `block` leaves a loop outside it.
bool Breaks(const ir::Block& block) {
  return std::ranges::any_of(block, [](const ir::Statement& statement) {
    return statement.Is<ir::BreakStmt>() ||
           (!statement.Is<ir::LoopStmt>() && std::ranges::any_of(statement.blocks(), Breaks));
  });
}

void EmitSwitch(CudaWriter& writer, const ir::SwitchStmt& branch, ir::SwitchStyle style,
                int depth) {
  const size_t last = branch.cases.size() - 1;
  if (!std::ranges::any_of(branch.cases, Breaks)) {
    writer.Open("switch (", writer.IndexText(branch.selector), ") ");
    for (size_t i = 0; i <= last; ++i) {
      writer.Open(i == last && style.has_default ? "default: " : Cat("case ", i, ": "));
      EmitCudaBlock(writer, branch.cases[i], depth + 1);
      writer.Line("break;");
      writer.Close();
    }
    writer.Close();
    return;
  }
  // In a C++ switch, `break` would mean the switch.
  writer.Open();
  writer.Line("const int choice", depth, " = ", writer.IndexText(branch.selector), ";");
  for (size_t i = 0; i <= last; ++i) {
    writer.Open(i > 0 ? "else " : "", "if (choice", depth, " == ", i, ") ");
    EmitCudaBlock(writer, branch.cases[i], depth + 1);
    writer.Close();
  }
  writer.Close();
}

void AssignCounter(CudaWriter& writer, const ir::LoopStmt& loop, const std::string& pass) {
  if (!loop.counter) return;
  writer.Line(writer.ElementText(*loop.counter), " = ",
              CudaBitCast(pass, ir::Type::kS32, writer.program().Of(*loop.counter).type), ";");
}

// A goto may not pass a declaration, so each part of such a loop has braces of its own.
void EmitLoopWithLabels(CudaWriter& writer, const ir::LoopStmt& loop, ir::LoopStyle style,
                        int depth) {
  const std::span<const ir::Statement> first = BeforeSideEntry(loop);
  const std::string pass = Cat("pass", depth);
  const std::string trips = Cat("trips", depth);
  const std::string name = writer.NewLabel();
  const auto part = [&](std::span<const ir::Statement> statements, bool starts_pass) {
    writer.Open();
    if (starts_pass) AssignCounter(writer, loop, pass);
    EmitCudaBlock(writer, statements, depth + 1);
    writer.Close();
  };
  writer.loops.push_back(name);
  writer.Open();
  writer.Line("int ", pass, " = 0, ", trips, " = ", writer.IndexText(loop.trips), ";");
  if (!first.empty()) {
    writer.Open("if (", trips, " % 2 == 1) ");
    part(first, true);
    writer.Line("goto ", name, "_middle;");
    writer.Close();
  }
  if (style.rolled) writer.Line("#pragma unroll 1");
  writer.Open("for (; ", pass, " < ", trips, "; ++", pass, ") ");
  part(first, true);
  writer.Line(name, "_middle:");
  part(std::span(loop.body).subspan(first.size()), false);
  writer.Line(name, "_next:;");
  writer.Close();
  writer.Line(name, "_end:;");
  writer.Close();
  writer.loops.pop_back();
}

void EmitLoop(CudaWriter& writer, const ir::LoopStmt& loop, ir::LoopStyle style, int depth) {
  if (ir::Any<ir::JumpStmt>(loop.body, std::mem_fn(&ir::JumpStmt::outer)) ||
      !BeforeSideEntry(loop).empty()) {
    EmitLoopWithLabels(writer, loop, style, depth);
    return;
  }
  const std::string trips = writer.IndexText(loop.trips);
  const std::string pass = Cat("pass", depth);
  if (style.rolled) writer.Line("#pragma unroll 1");
  if (loop.trips == generators::kEndless) {
    writer.Open("while (true) ");
  } else if (style.counts_down && !loop.counter) {
    writer.Open("for (int ", pass, " = ", trips, "; ", pass, " > 0; --", pass, ") ");
  } else {
    writer.Open("for (int ", pass, " = 0, trips", depth, " = ", trips, "; ", pass, " < trips",
                depth, "; ++", pass, ") ");
  }
  if (loop.trips != generators::kEndless) AssignCounter(writer, loop, pass);
  EmitCudaBlock(writer, loop.body, depth + 1);
  writer.Close();
}

// Both loops that an outer jump leaves have labels.
std::string JumpText(const CudaWriter& writer, const ir::JumpStmt& jump, bool breaks) {
  if (!jump.outer) return breaks ? "break;" : "continue;";
  return Cat("goto ", writer.loops.end()[-2], breaks ? "_end;" : "_next;");
}

void DeclareBinding(const generators::Binding& binding, int blocks, std::string& parameters,
                    std::string& module) {
  using enum generators::Binding::Kind;
  switch (binding.kind) {
    case kMapParameter:
    case kOriginalMap:
      Append(parameters, ", const __grid_constant__ TensorMap ", binding.name);
      break;
    case kConstantMap:
      // nvcc's host code looks for it outside the namespace.
      Append(module, "}  // namespace warpsmith\n__constant__ warpsmith::TensorMap ", binding.name,
             ";\nnamespace warpsmith {\n");
      break;
    case kWorkspace:
      Append(module, "__device__ __align__(128) TensorMap ", binding.name, "[", blocks, "];\n");
      break;
    case kMapPointer: Append(parameters, ", const TensorMap* ", binding.name); break;
    case kDataPointer: Append(parameters, ", void* ", binding.name); break;
    case kPolicy: Append(parameters, ", uint64_t ", binding.name);
  }
}

std::string Attributes(const ir::Program& program, const ir::Build& build) {
  std::string text =
      program.cluster > 1 ? Cat("__cluster_dims__(", program.cluster, ", 1, 1) ") : "";
  if (build.Has(ir::BuildOption::kBoundThreads))
    Append(text, "__launch_bounds__(", program.threads, ") ");
  if (build.Has(ir::BuildOption::kBoundBlocks))
    Append(text, "__launch_bounds__(", program.threads, ", ", ResidentBlocks(program), ") ");
  return text;
}

void EmitKernel(const ir::Program& source, const std::string& name, CudaModule& whole) {
  const ir::Build& build = whole.build;
  const generators::Lowered lowered =
      generators::Lower(source, {.language = &ir::kCudaLanguage, .arch = build.arch}, name);
  const ir::Program& program = lowered.program;
  std::string module;
  std::string parameters = "uint8_t* out, const uint8_t* uniform";
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const ir::Variable& variable = program.variables[i];
    if (variable.role == ir::Variable::kParameter)
      Append(parameters, ", ", CudaType(variable.type), " v", i);
  }
  for (const generators::Binding& binding : generators::BindingsOf(source, name))
    DeclareBinding(binding, program.blocks, parameters, module);

  whole.functions = PlanFunctions(program, name, build);
  CudaWriter writer(program, whole);
  writer.Open("\n", module, "extern \"C\" __global__ void ", Attributes(program, build), name, "(",
              parameters, ") ");
  const std::string record = program.blocks > 1
                                 ? Cat("(blockIdx.x * ", program.threads, " + threadIdx.x)")
                                 : "threadIdx.x";
  writer.Line("const uint8_t* in = uniform + ", record, " * ", program.input_bytes, ";");
  writer.Line("out += ", record, " * ", program.output_bytes, ";");
  for (size_t i = 0; i < program.tiles.size(); ++i) {
    writer.Line("__shared__ __align__(", lowered.tile_alignment, ") uint8_t tile", i, "[",
                program.tiles[i].bytes, "];");
  }
  if (lowered.mbarriers > 0) writer.Line("__shared__ uint64_t mbarriers[", lowered.mbarriers, "];");
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const ir::Variable& variable = program.variables[i];
    if (variable.role == ir::Variable::kBlockId)
      writer.Line("const uint32_t v", i, " = blockIdx.x;");
    if (variable.role == ir::Variable::kThreadId)
      writer.Line("const uint32_t v", i, " = threadIdx.x;");
    if (variable.writable()) writer.DeclareZeroed(static_cast<int>(i));
  }
  EmitCudaBlock(writer, program.body, 0);
  writer.Close();
  whole.units[0] += writer.text();
}

}  // namespace

void EmitCudaBlock(CudaWriter& writer, std::span<const ir::Statement> block, int depth) {
  for (const ir::Statement& statement : block) {
    const ir::Guard* guard = statement.condition();
    if (guard != nullptr)
      writer.Open("if (", guard->negated ? "!" : "", writer.ElementText(guard->predicate), ") ");
    if (const auto* apply = statement.As<ir::ApplyStmt>()) {
      EmitApply(writer, *apply, {statement.style});
    } else if (const auto* recast = statement.As<ir::RecastStmt>()) {
      EmitCudaRecast(writer, *recast, {statement.style});
    } else if (statement.Is<ir::AccessStmt>()) {
      EmitCudaAccess(writer, statement);
    } else if (const auto* branch = statement.As<ir::IfStmt>()) {
      EmitCudaBlock(writer, branch->arms[0], depth + 1);
      if (!branch->arms[1].empty()) writer.Else();
      EmitCudaBlock(writer, branch->arms[1], depth + 1);
    } else if (const auto* choice = statement.As<ir::SwitchStmt>()) {
      EmitSwitch(writer, *choice, {statement.style}, depth);
    } else if (const auto* loop = statement.As<ir::LoopStmt>()) {
      EmitLoop(writer, *loop, {statement.style}, depth);
    } else if (const auto* jump = statement.As<ir::JumpStmt>()) {
      writer.Line(JumpText(writer, *jump, statement.Is<ir::BreakStmt>()));
    } else if (statement.Is<ir::ExitStmt>()) {
      writer.Line("return;");
    } else if (const auto* call = statement.As<ir::CallStmt>()) {
      EmitCudaCall(writer, *call);
    } else {
      EmitInstruction(writer, *statement.As<ir::InstructionStmt>());
    }
    if (guard != nullptr) writer.Close();
  }
}

std::string EmitCuda(std::span<const ir::Program* const> programs, const ir::Build& build) {
  CudaModule module{build};
  for (int i = 0; i < std::ssize(programs); ++i)
    EmitKernel(*programs[i], KernelName(i, build), module);
  const auto& [first, second] = module.units;
  if (second.empty()) return WithCudaPrelude(module.declarations + first);
  return WithCudaPrelude(Cat(module.declarations, "\n#if ", kUnitMacro, " != 2\n", first,
                             "#endif\n\n#if ", kUnitMacro, " != 1\n", second, "#endif\n"));
}

}  // namespace warpsmith::routes
