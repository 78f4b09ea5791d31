// PTX for a call and its device function. A variable goes in a parameter of its own, in a struct,
// or through a generic pointer to local memory.

#include "routes/ptx/writer.h"

namespace warpsmith::routes {
namespace {

// Variables laid out as a struct. A predicate is a byte.
class PassedRecord {
 public:
  void Add(const Passed& passed) {
    const int size = SizeOf(passed.type);
    const char* order = passed.way == ir::Passing::kVolatileLocal ? ".volatile" : "";
    bytes_ = RoundUp(bytes_, size);
    for (int i = 0; i < passed.size; ++i, bytes_ += size)
      slots_.push_back({passed, i, Cat(order, ".b", 8 * size), bytes_});
  }

  // Never empty, as no array is.
  std::string Declaration(const char* space, const std::string& name) const {
    return Cat(space, " .align 8 .b8 ", name, "[", RoundUp(std::max(bytes_, 1), 8), "]");
  }

  void Store(PtxWriter& writer, const char* space, const std::string& base,
             bool only_written = false) const {
    for (const auto& [passed, element, modifiers, offset] : slots_) {
      if (only_written && !passed.written) continue;
      std::string value = writer.Read({passed.variable}, element);
      if (passed.type == ir::Type::kPred) {
        const std::string byte = writer.Temporary(16);
        writer.Line("selp.u16 ", byte, ", 1, 0, ", std::exchange(value, byte));
      }
      writer.Line("st", space, modifiers, " [", base, "+", offset, "], ", value);
    }
  }

  void Load(PtxWriter& writer, const char* space, const std::string& base,
            bool only_written = false) const {
    for (const auto& [passed, element, modifiers, offset] : slots_) {
      if (only_written && !passed.written) continue;
      const std::string destination = writer.Destination({passed.variable}, element);
      const std::string value = passed.type == ir::Type::kPred ? writer.Temporary(16) : destination;
      writer.Line("ld", space, modifiers, " ", value, ", [", base, "+", offset, "]");
      if (value != destination) writer.Line("setp.ne.u16 ", destination, ", ", value, ", 0");
      writer.Commit({passed.variable}, element, destination);
    }
  }

 private:
  struct Slot {
    Passed passed;
    int element;
    std::string modifiers;  // Of its ld or st.
    int offset;
  };

  std::vector<Slot> slots_;
  int bytes_ = 0;
};

class PtxCallWriter {
 public:
  PtxCallWriter(PtxWriter& caller, const ir::CallStmt& call)
      : caller_(caller),
        call_(call),
        function_(caller.module().functions.at(&call)),
        callee_(caller.program(), caller.module()) {
    for (const Passed& passed : function_.passed) {
      if (passed.by_pointer()) {
        pointed_.Add(passed);
      } else if (passed.way == ir::Passing::kValue && Bits(passed.type) >= 32) {
        scalars_.push_back(passed.variable);
      } else {
        values_.Add(passed);
      }
      if (passed.written && !passed.by_pointer()) results_.Add(passed);
    }
  }

  void Write(bool guarded) {
    WriteFunction();
    const std::string skip = guarded ? caller_.NewLabel() : "";
    if (guarded) caller_.Line("@", caller_.Predicate(true), " bra ", skip);
    const auto before = caller_.assigned;
    caller_.BeginStatement();
    WriteCall();
    if (!guarded) return;
    caller_.assigned = before;
    caller_.Label(skip);
  }

 private:
  int BitsOf(int variable) const { return Bits(caller_.program().variables[variable].type); }

  void WriteFunction() {
    std::string head =
        Cat(".func (", results_.Declaration(".param", "results"), ") ", function_.name,
            "(.reg .b64 %out, .reg .b64 %in, .reg .b64 %uniform, .reg .b64 %pointer, ",
            values_.Declaration(".param", "values"));
    for (const int variable : scalars_) {
      Append(head, ", .param .b", BitsOf(variable), " value", variable);
      const std::string destination = callee_.Destination({variable}, 0);
      callee_.Line("ld.param.b", BitsOf(variable), " ", destination, ", [value", variable, "]");
      callee_.Commit({variable}, 0, destination);
    }
    values_.Load(callee_, ".param", "values");
    pointed_.Load(callee_, "", "%pointer");
    EmitPtxBody(callee_, call_.body);
    callee_.BeginStatement();
    pointed_.Store(callee_, "", "%pointer", true);
    results_.Store(callee_, ".param", "results");
    callee_.Line("ret");
    PtxModule& module = caller_.module();
    Append(module.units[function_.unit], "\n", function_.is_extern ? ".visible " : "", head,
           ")\n{\n", callee_.Finish(&function_), "}\n");
    if (function_.is_extern && module.build.links())
      Append(module.declarations[1 - function_.unit], ".extern ", head, ");\n");
  }

  void WriteCall() {
    const std::string& name = function_.name;
    const std::string pointer = caller_.Temporary(64);
    caller_.Line(pointed_.Declaration(".local", name + "_memory"));
    caller_.Line("cvta.local.u64 ", pointer, ", ", name, "_memory");
    pointed_.Store(caller_, "", pointer);
    caller_.Line(values_.Declaration(".param", name + "_values"));
    caller_.Line(results_.Declaration(".param", name + "_results"));
    values_.Store(caller_, ".param", name + "_values");
    std::string scalars;
    for (const int variable : scalars_) {
      const std::string parameter = Cat(name, "_value", variable);
      caller_.Line(".param .b", BitsOf(variable), " ", parameter);
      caller_.Line("st.param.b", BitsOf(variable), " [", parameter, "], ",
                   caller_.Read({variable}, 0));
      Append(scalars, ", ", parameter);
    }
    caller_.Line("call (", name, "_results), ", name, ", (%out, %in, %uniform, ", pointer, ", ",
                 name, "_values", scalars, ")");
    results_.Load(caller_, ".param", name + "_results");
    pointed_.Load(caller_, "", pointer, true);
  }

  PtxWriter& caller_;
  const ir::CallStmt& call_;
  const DeviceFunction& function_;
  PtxWriter callee_;
  std::vector<int> scalars_;
  PassedRecord values_;
  PassedRecord results_;
  PassedRecord pointed_;
};

}  // namespace

void EmitPtxCall(PtxWriter& writer, const ir::CallStmt& call, bool guarded) {
  PtxCallWriter(writer, call).Write(guarded);
}

}  // namespace warpsmith::routes
