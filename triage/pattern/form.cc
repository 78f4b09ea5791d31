#include "triage/pattern/form.h"

#include <algorithm>

#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith::triage {

std::vector<std::string> WordsOf(const ir::Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> accesses;
  ir::ForEachStatement(program.body, [&](const ir::Statement& statement) {
    const std::string_view word = FirstWord(statement);
    if (const auto* access = statement.As<ir::AccessStmt>()) {
      accesses.push_back(Cat(word, ".b", 8 * access->width));
    } else if (const auto* recast = statement.As<ir::RecastStmt>()) {
      words.push_back(Cat(word, ".b", Bits(program.Of(recast->target).type), ".b",
                          Bits(program.Of(recast->source).type)));
    } else if (statement.reduction() != ir::Reduction::kNone) {
      words.push_back(Cat(word, ".", Name(statement.reduction())));
    } else if (statement.op() == nullptr || statement.op()->mnemonic != "mov") {
      words.emplace_back(word);
    }
  });
  return words.empty() ? accesses : words;
}

std::vector<std::string> FormOf(const ir::Program& program) {
  std::vector<std::string> words = WordsOf(program);
  std::ranges::sort(words);
  return words;
}

bool Has16BitArithmetic(const ir::Program& program) {
  return ir::Any<ir::ApplyStmt>(program.body, [](const ir::ApplyStmt& apply) {
    return apply.op->group <= ir::Group::kBit && Bits(apply.op->result) == 16;
  });
}

}  // namespace warpsmith::triage
