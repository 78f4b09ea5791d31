// CUDA C++ for a call and its device function.

#include "absl/strings/str_join.h"
#include "routes/cuda/writer.h"

namespace warpsmith::routes {
namespace {

bool IsReturned(const Passed& passed) { return passed.written && !passed.by_pointer(); }
bool IsInStruct(const Passed& passed) { return passed.way == ir::Passing::kInStruct; }
// It travels as its bits in an array of its own, as classes such as __half cannot be volatile.
bool IsStaged(const Passed& passed) { return passed.way > ir::Passing::kLocal; }
std::string NameOf(const Passed& passed) { return Cat("v", passed.variable); }

ir::Type RawType(const Passed& passed) {
  return passed.type == ir::Type::kPred ? ir::Type::kPred : ir::UnsignedType(Bits(passed.type));
}

std::string FieldsText(const DeviceFunction& function, bool (*belongs)(const Passed&)) {
  std::string text;
  for (const Passed& passed : function.passed) {
    const std::string extent = passed.size > 1 ? Cat("[", passed.size, "]") : "";
    if (belongs(passed)) Append(text, " ", CudaType(passed.type), " ", NameOf(passed), extent, ";");
  }
  return text;
}

// Element `i` of the variable, or of its copy in the struct that `prefix` names.
std::string Held(const Passed& passed, const char* prefix = "") {
  return Cat(prefix, NameOf(passed), passed.size > 1 ? "[i]" : "");
}

std::string Staged(const Passed& passed, const char* prefix) {
  return Cat(prefix, passed.variable, passed.size > 1 ? "[i]" : "[0]");
}

void CopyEach(CudaWriter& writer, const Passed& passed, const std::string& to,
              const std::string& from) {
  const std::string loop = Cat("for (int i = 0; i < ", passed.size, "; ++i) ");
  writer.Line(passed.size > 1 ? loop : "", to, " = ", from, ";");
}

void Stage(CudaWriter& writer, const Passed& passed, const char* prefix) {
  CopyEach(writer, passed, Staged(passed, prefix),
           CudaBitCast(Held(passed), passed.type, RawType(passed)));
}

void Unstage(CudaWriter& writer, const Passed& passed, const char* prefix) {
  CopyEach(writer, passed, Held(passed),
           CudaBitCast(Staged(passed, prefix), RawType(passed), passed.type));
}

class CudaCallWriter {
 public:
  CudaCallWriter(CudaWriter& caller, const ir::CallStmt& call)
      : caller_(caller),
        program_(caller.program()),
        call_(call),
        function_(caller.module().functions.at(&call)),
        callee_(program_, caller.module()) {}

  void Write() {
    if (function_.constants_by_pointer) callee_.constants.emplace();
    caller_.Open();
    const std::string fields = FieldsText(function_, IsInStruct);
    const std::string results = FieldsText(function_, IsReturned);
    if (!fields.empty()) {
      Append(declarations(), "\nstruct ", function_.name, "_values {", fields, " };\n");
      caller_.Line(function_.name, "_values values;");
      AddParameter(Cat(function_.name, "_values values"), "values");
    }
    if (!results.empty())
      Append(declarations(), "\nstruct ", function_.name, "_results {", results, " };\n");
    for (const Passed& passed : function_.passed) Send(passed);
    if (function_.constants_by_pointer) AddParameter("const uint64_t* constants", "table");
    const std::string result_type = results.empty() ? "void" : Cat(function_.name, "_results");
    WriteFunction(result_type);
    if (callee_.constants) {
      caller_.Line("static __constant__ uint64_t table[] = {",
                   absl::StrJoin(*callee_.constants, "ull, "),
                   callee_.constants->empty() ? "0};" : "ull};");
    }
    caller_.Line(results.empty() ? "" : Cat("const ", result_type, " results = "), function_.name,
                 "(", arguments_, ");");
    for (const Passed& passed : function_.passed) {
      if (IsReturned(passed)) CopyEach(caller_, passed, Held(passed), Held(passed, "results."));
      if (IsStaged(passed) && passed.written) Unstage(caller_, passed, "s");
    }
    caller_.Close();
  }

 private:
  std::string& declarations() { return caller_.module().declarations; }

  void AddParameter(const std::string& parameter, const std::string& argument) {
    Append(parameters_, ", ", parameter);
    Append(arguments_, ", ", argument);
  }

  void Send(const Passed& passed) {
    const std::string type = CudaType(passed.type);
    const std::string name = NameOf(passed);
    if (passed.way == ir::Passing::kValue) AddParameter(Cat(type, " ", name), name);
    if (IsInStruct(passed)) CopyEach(caller_, passed, Held(passed, "values."), Held(passed));
    if (passed.way == ir::Passing::kLocal)
      AddParameter(Cat(passed.written ? "" : "const ", type, passed.size > 1 ? "* " : "& ", name),
                   name);
    if (!IsStaged(passed)) return;
    const std::string raw = CudaType(RawType(passed));
    const std::string staging = Cat("s", passed.variable);
    const bool is_volatile = passed.way == ir::Passing::kVolatileLocal;
    if (is_volatile) {
      caller_.Line("volatile ", raw, " ", staging, "[", passed.size, "];");
    } else {
      const bool shared = passed.way == ir::Passing::kShared;
      caller_.Line(shared ? "__shared__ " : "static __device__ ", raw, " all_", staging, "[",
                   shared ? program_.threads : program_.all_threads(), "][", passed.size, "];");
      caller_.Line(raw, "* ", staging, " = all_", staging, "[",
                   shared ? "" : "blockIdx.x * blockDim.x + ", "threadIdx.x];");
    }
    Stage(caller_, passed, "s");
    AddParameter(Cat(is_volatile ? "volatile " : "", raw, "* p", passed.variable), staging);
  }

  void WriteFunction(const std::string& result_type) {
    const char* inlining = function_.is_extern ? "" : "__forceinline__ ";
    const std::string head = Cat(function_.is_extern ? "" : "static ", "__device__ ",
                                 call_.no_inline ? "__noinline__ " : inlining, result_type, " ",
                                 function_.name, "(", parameters_, ")");
    if (function_.is_extern) Append(declarations(), "extern ", head, ";\n");
    callee_.Open("\n", head, " ");
    for (const int variable : function_.own) callee_.DeclareZeroed(variable);
    for (const Passed& passed : function_.passed) {
      if (IsInStruct(passed))
        callee_.Line("auto& ", NameOf(passed), " = values.", NameOf(passed), ";");
      if (!IsStaged(passed)) continue;
      callee_.DeclareZeroed(passed.variable);
      Unstage(callee_, passed, "p");
    }
    EmitCudaBlock(callee_, call_.body, 0);
    if (result_type != "void") callee_.Line(result_type, " results;");
    for (const Passed& passed : function_.passed) {
      if (IsReturned(passed)) CopyEach(callee_, passed, Held(passed, "results."), Held(passed));
      if (IsStaged(passed) && passed.written) Stage(callee_, passed, "p");
    }
    if (result_type != "void") callee_.Line("return results;");
    callee_.Close();
    caller_.module().units[function_.unit] += callee_.text();
  }

  CudaWriter& caller_;
  const ir::Program& program_;
  const ir::CallStmt& call_;
  const DeviceFunction& function_;
  CudaWriter callee_;
  std::string parameters_ = "uint8_t* out, const uint8_t* in, const uint8_t* uniform";
  std::string arguments_ = "out, in, uniform";
};

}  // namespace

void EmitCudaCall(CudaWriter& writer, const ir::CallStmt& call) {
  CudaCallWriter(writer, call).Write();
}

}  // namespace warpsmith::routes
