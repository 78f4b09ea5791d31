// PTX for a call and its device function. A variable goes in a parameter of its own, in a struct,
// or through a generic pointer to local memory.

#include "routes/ptx/writer.h"

namespace warpsmith::routes {
namespace {

class PtxCallWriter {
 public:
  PtxCallWriter(PtxWriter& caller, const ir::CallStmt& call)
      : caller_(caller),
        program_(caller.program()),
        call_(call),
        function_(caller.module().functions.at(&call)),
        callee_(program_, caller.module()) {
    for (const Passed& passed : function_.passed) {
      const ir::Variable& variable = program_.variables[passed.variable];
      if (passed.by_pointer()) {
        Add(pointed_, passed);
      } else if (passed.way == ir::Passing::kValue && Bits(variable.type) >= 32) {
        scalars_.push_back(passed.variable);
      } else {
        Add(values_, passed);
      }
      if (passed.written && !passed.by_pointer()) Add(results_, passed);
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
  struct Record {
    struct Field {
      Passed passed;
      int offset;
    };

    // Never empty, as no array is.
    std::string Declaration(const char* space, const std::string& name) const {
      return Cat(space, " .align 8 .b8 ", name, "[", RoundUp(std::max(bytes, 1), 8), "]");
    }

    std::vector<Field> fields;
    int bytes = 0;
  };

  void Add(Record& record, const Passed& passed) const {
    const ir::Variable& variable = program_.variables[passed.variable];
    const int offset = RoundUp(record.bytes, SizeOf(variable.type));
    record.fields.push_back({passed, offset});
    record.bytes = offset + (variable.size * SizeOf(variable.type));
  }

  int BitsOf(int variable) const { return Bits(program_.variables[variable].type); }

  // Calls `move` with each element and its access, as ".b32" and "[base+4]". A predicate is a byte.
  template <typename Move>
  void ForEachElement(const Record& record, const std::string& base, bool only_written,
                      const Move& move) const {
    for (const auto& [passed, offset] : record.fields) {
      const ir::Variable& variable = program_.variables[passed.variable];
      const int size = SizeOf(variable.type);
      for (int i = 0; i < variable.size && (passed.written || !only_written); ++i) {
        move(passed.variable, i,
             Cat(passed.way == ir::Passing::kVolatileLocal ? ".volatile" : "", ".b", 8 * size),
             Cat("[", base, "+", offset + (i * size), "]"));
      }
    }
  }

  void Store(PtxWriter& writer, const Record& record, const char* space, const std::string& base,
             bool only_written = false) const {
    ForEachElement(
        record, base, only_written,
        [&](int variable, int element, const std::string& type, const std::string& address) {
          std::string value = writer.Read({variable}, element);
          if (BitsOf(variable) == 1) {
            const std::string byte = writer.Temporary(16);
            writer.Line("selp.u16 ", byte, ", 1, 0, ", std::exchange(value, byte));
          }
          writer.Line("st", space, type, " ", address, ", ", value);
        });
  }

  void Load(PtxWriter& writer, const Record& record, const char* space, const std::string& base,
            bool only_written = false) const {
    ForEachElement(
        record, base, only_written,
        [&](int variable, int element, const std::string& type, const std::string& address) {
          const std::string destination = writer.Destination({variable}, element);
          const std::string value = BitsOf(variable) == 1 ? writer.Temporary(16) : destination;
          writer.Line("ld", space, type, " ", value, ", ", address);
          if (value != destination) writer.Line("setp.ne.u16 ", destination, ", ", value, ", 0");
          writer.Commit({variable}, element, destination);
        });
  }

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
    Load(callee_, values_, ".param", "values");
    Load(callee_, pointed_, "", "%pointer");
    EmitPtxBody(callee_, call_.body);
    callee_.BeginStatement();
    Store(callee_, pointed_, "", "%pointer", true);
    Store(callee_, results_, ".param", "results");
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
    Store(caller_, pointed_, "", pointer);
    caller_.Line(values_.Declaration(".param", name + "_values"));
    caller_.Line(results_.Declaration(".param", name + "_results"));
    Store(caller_, values_, ".param", name + "_values");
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
    Load(caller_, results_, ".param", name + "_results");
    Load(caller_, pointed_, "", pointer, true);
  }

  PtxWriter& caller_;
  const ir::Program& program_;
  const ir::CallStmt& call_;
  const DeviceFunction& function_;
  PtxWriter callee_;
  std::vector<int> scalars_;
  Record values_;
  Record results_;
  Record pointed_;
};

}  // namespace

void EmitPtxCall(PtxWriter& writer, const ir::CallStmt& call, bool guarded) {
  PtxCallWriter(writer, call).Write(guarded);
}

}  // namespace warpsmith::routes
