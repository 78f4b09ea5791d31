#include "triage/pattern/form.h"

#include <algorithm>

#include "ir/ws/ws_format.h"
#include "support/text.h"
#include "triage/pattern/flow.h"

namespace warpsmith::triage {

std::vector<std::string> WordsOf(const ir::Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> accesses;
  ir::ForEachStatement(program.body, [&](const ir::Statement& statement) {
    const std::string_view word = FirstWord(statement);
    if (statement.Is<ir::AccessStmt>()) {
      accesses.push_back(LabelOf(program, statement));
    } else if (statement.Is<ir::RecastStmt>()) {
      words.push_back(LabelOf(program, statement));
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

}  // namespace warpsmith::triage
