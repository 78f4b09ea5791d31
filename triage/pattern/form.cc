#include "triage/pattern/form.h"

#include <algorithm>

#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith {

std::vector<std::string> WordsOf(const Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> accesses;
  ForEachStatement(program.body, [&](const Statement& statement) {
    if (statement.is_access()) {
      accesses.push_back(Cat(kStatementWords[statement.kind], ".b", 8 * statement.width));
    } else if (statement.kind == Statement::kRecast) {
      words.push_back(Cat("recast.b", Bits(program.Of(statement.target).type), ".b",
                          Bits(program.Of(statement.sources[0]).type)));
    } else if (statement.collective != nullptr) {
      words.push_back(statement.collective->name);
    } else if (statement.reduction != Reduction::kNone) {
      words.push_back(Cat(kStatementWords[statement.kind], ".", Name(statement.reduction)));
    } else if (statement.kind != Statement::kApply) {
      words.emplace_back(kStatementWords[statement.kind]);
    } else if (statement.op->mnemonic != "mov") {
      words.push_back(statement.op->name);
    }
  });
  return words.empty() ? accesses : words;
}

std::vector<std::string> FormOf(const Program& program) {
  std::vector<std::string> words = WordsOf(program);
  std::ranges::sort(words);
  return words;
}

bool Has16BitArithmetic(const Program& program) {
  return AnyStatement(program.body, [](const Statement& statement) {
    return statement.op != nullptr && statement.op->group <= Group::kBit &&
           Bits(statement.op->result) == 16;
  });
}

}  // namespace warpsmith
