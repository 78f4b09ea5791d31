#include "support/scanner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::inline support {

Scanner::Scanner(std::string_view text, std::string_view word_marks, Lexer lexer)
    : text_(text),
      word_marks_(word_marks),
      lexer_(lexer),
      at_(text.size() - WithoutByteOrderMark(text).size()) {
  Advance();
}

void Scanner::SkipBlanks() {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // Comes with text pasted from a web page.
  while (at_ < text_.size()) {
    const char next = text_[at_];
    if (absl::ascii_isgraph(next) && next != '/') return;
    if (next == ' ' || next == '\t' || next == '\n') {
      line_ += next == '\n' ? 1 : 0;
      ++at_;
      continue;
    }
    const std::string_view rest = text_.substr(at_);
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else if (rest.starts_with(kNoBreakSpace)) {
      length = kNoBreakSpace.size();
    } else if (!absl::ascii_isspace(rest[0])) {
      return;
    }
    line_ += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    if (rest[0] == '\r' && !rest.starts_with("\r\n")) ++line_;
    at_ += length;
  }
}

bool Scanner::InWord(size_t at) const {
  return at < text_.size() &&
         (absl::ascii_isalnum(text_[at]) || Contains(word_marks_, text_.substr(at, 1)));
}

size_t Scanner::WordOrMarkLength() const {
  if (text_[at_] == '"')
    return std::min(text_.find_first_of("\"\n", at_ + 1), text_.size() - 1) + 1 - at_;
  if (!InWord(at_)) return 1;
  // PTX qualifiers such as .shared::cta belong to their word; a label's single colon does not.
  size_t end = at_;
  while (InWord(end) || text_.substr(end).starts_with("::")) end += text_[end] == ':' ? 2 : 1;
  return end - at_;
}

void Scanner::Advance() {
  Lexeme next;
  do {
    SkipBlanks();
    token_offset_ = at_;
    token_line_ = line_;
    if (at_ == text_.size()) {
      next = {0};
    } else {
      next = lexer_ != nullptr ? lexer_(text_.substr(at_)) : Lexeme{WordOrMarkLength()};
    }
    at_ += next.length;
  } while (next.is_skipped);
  token_ = text_.substr(token_offset_, next.length);
  if (token_.starts_with('"')) line_ += static_cast<int>(std::ranges::count(token_, '\n'));
}

std::string_view Scanner::PeekSecond() const {
  Scanner ahead = *this;
  ahead.Advance();
  return ahead.Peek();
}

std::string_view Scanner::Take() {
  const std::string_view token = token_;
  taken_line_ = token_line_;
  taken_end_ = token_offset_ + token.size();
  Advance();
  return token;
}

void Scanner::Expect(std::string_view token) {
  if (!TakeIf(token)) FailExpecting(Quoted(token));
}

bool Scanner::Until(std::string_view closer) {
  if (AtEnd()) FailExpecting(Quoted(closer));
  return ok() && !TakeIf(closer);
}

void Scanner::SkipBrackets(std::string_view opener, std::string_view closer) {
  Expect(opener);
  for (size_t depth = 1; depth > 0 && ok();) {
    if (!Until(closer)) {
      --depth;
    } else if (Take() == opener) {
      ++depth;
    }
  }
}

std::string_view Scanner::TakeRestOfLine() {
  const size_t start = token_offset_;
  size_t end = start;
  for (const int line = token_line_; !AtEnd() && token_line_ == line; Take()) end = at_;
  return text_.substr(start, end - start);
}

uint64_t Scanner::TakeUnsigned(uint64_t highest) {
  const auto value = ParseUnsigned(token_);
  if (!value || *value > highest) {
    FailExpecting(value ? Cat("a number up to ", highest) : "a number");
    return 0;
  }
  Take();
  return *value;
}

void Scanner::Fail(const absl::Status& status) {
  if (status.ok()) return;
  if (ok()) status_ = WithContext(status, Cat("line ", taken_line_));
  at_ = text_.size();
  token_ = {};
}

void Scanner::Fail(std::string_view message) { Fail(BadInput(message)); }

void Scanner::FailExpecting(std::string_view what) {
  if (!AtEnd()) taken_line_ = token_line_;
  Fail(Cat("expected ", what, ", found ", AtEnd() ? "the end of the file" : Quoted(token_)));
}

}  // namespace warpsmith::inline support
