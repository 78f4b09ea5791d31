#include "triage/report/markup.h"

#include <bit>
#include <cstdint>

#include "support/text.h"

namespace warpsmith::triage {
namespace {

// The bytes of the character that `text` starts with, or 0 if XML has no such character.
size_t CharacterLength(std::string_view text) {
  const auto first = static_cast<uint8_t>(text[0]);
  if (first < 0x80) return first >= ' ' || first == '\n' || first == '\t' || first == '\r' ? 1 : 0;
  const size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = (code << 6) | (next & 0x3f);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool forbidden = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code < kLeast[length] || code > 0x10ffff || forbidden ? 0 : length;
}

}  // namespace

std::string Escaped(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const size_t length = CharacterLength(text);
    if (length == 0) {
      escaped += "\xef\xbf\xbd";
    } else if (std::string_view("<>&\"'").find(text[0]) != std::string::npos) {
      Append(escaped, "&#", int{text[0]}, ";");
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return escaped;
}

}  // namespace warpsmith::triage
