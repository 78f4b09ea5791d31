// Splits text into words and single punctuation marks, for the .ws and PTX readers.
//
// The first error sticks and ends the input, so a reader can run straight on and ask once.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace warpsmith::inline support {

class Scanner {
 public:
  struct Lexeme {
    size_t length = 1;
    bool is_skipped = false;
  };
  // For a language with tokens of its own: it measures the one that its argument starts with.
  using Lexer = Lexeme (*)(std::string_view);

  // With no `lexer`, a word is a run of letters, digits and `word_marks`, or a string in double
  // quotes. Comments are as in C++. Both strings must outlive the scanner.
  Scanner(std::string_view text, std::string_view word_marks, Lexer lexer = nullptr);

  // Empty at the end.
  std::string_view Peek() const { return token_; }
  std::string_view PeekSecond() const;
  bool AtEnd() const { return token_.empty(); }
  int line() const { return token_line_; }
  // Where the next token starts in the text.
  size_t offset() const { return token_offset_; }
  // Where the last one that was taken ends.
  size_t taken_end() const { return taken_end_; }

  std::string_view Take();
  bool TakeIf(std::string_view token) {
    if (token_ != token) return false;
    Take();
    return true;
  }
  void Expect(std::string_view token);
  // For a loop over a list that `closer` ends: false once that is taken, or on an error.
  bool Until(std::string_view closer);
  // From an `opener`, which must be next, to its `closer`.
  void SkipBrackets(std::string_view opener, std::string_view closer);
  // The text from the next token to the end of its line, less any comment.
  std::string_view TakeRestOfLine();
  uint64_t TakeUnsigned(uint64_t highest);

  // The error names the line of the token last taken.
  void Fail(std::string_view message);
  void FailExpecting(std::string_view what);
  void Fail(const absl::Status& status);
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

 private:
  void SkipBlanks();
  void Advance();
  bool InWord(size_t at) const;
  size_t WordOrMarkLength() const;

  std::string_view text_;
  std::string_view word_marks_;
  Lexer lexer_;
  size_t at_ = 0;
  int line_ = 1;
  std::string_view token_;
  size_t token_offset_ = 0;
  size_t taken_end_ = 0;
  int token_line_ = 1;
  int taken_line_ = 1;
  absl::Status status_;
};

}  // namespace warpsmith::inline support
