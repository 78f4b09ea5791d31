#include "ir/scanner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "ir/bits.h"
#include "ir/text.h"

namespace warpsmith {

Scanner::Scanner(std::string_view text, std::string_view word_marks)
    : text_(text), at_(text.size() - WithoutByteOrderMark(text).size()) {
  for (size_t c = 0; c < is_of_word_.size(); ++c) is_of_word_[c] = absl::ascii_isalnum(c);
  for (const unsigned char mark : word_marks) is_of_word_[mark] = true;
  Advance();
}

void Scanner::SkipBlanks() {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // Comes with text pasted from a web page.
  while (at_ < text_.size() && !InWord(at_)) {
    if (text_[at_] == ' ') {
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
  return at < text_.size() && is_of_word_[static_cast<unsigned char>(text_[at])];
}

void Scanner::Advance() {
  SkipBlanks();
  token_offset_ = at_;
  token_line_ = line_;
  if (InWord(at_)) {
    // PTX qualifiers such as .shared::cta belong to their word; a label's single colon does not.
    while (InWord(at_) || text_.substr(at_).starts_with("::")) at_ += text_[at_] == ':' ? 2 : 1;
  } else if (at_ < text_.size() && text_[at_] == '"') {
    at_ = std::min(text_.find_first_of("\"\n", at_ + 1), text_.size() - 1) + 1;
  } else if (at_ < text_.size()) {
    ++at_;
  }
  token_ = text_.substr(token_offset_, at_ - token_offset_);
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

}  // namespace warpsmith
