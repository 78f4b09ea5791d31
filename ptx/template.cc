#include "ptx/template.h"

#include <array>
#include <map>

#include "absl/strings/ascii.h"

namespace warpsmith::ptx {

std::vector<std::string> FillPtxTemplate(std::string_view code, const std::string& destination,
                                         const std::vector<std::string>& sources,
                                         const std::function<std::string(int bits)>& temporary) {
  constexpr std::string_view kLetters = "phrq";
  constexpr std::array kWidths = {1, 16, 32, 64};

  std::map<std::string_view, std::string> temporaries;
  std::vector<std::string> lines(1);
  for (size_t at = 0; at < code.size(); ++at) {
    if (code[at] == ';') {
      lines.emplace_back();
      ++at;  // The space after it.
    } else if (code[at] != '$') {
      lines.back() += code[at];
    } else if (const char letter = code[++at]; letter == 'd') {
      lines.back() += destination;
    } else if (absl::ascii_isdigit(letter)) {
      int position = letter - '0';
      while (at + 1 < code.size() && absl::ascii_isdigit(code[at + 1]))
        position = (10 * position) + (code[++at] - '0');
      lines.back() += sources[position];
    } else {
      std::string& name = temporaries[code.substr(at++, 2)];
      if (name.empty()) name = temporary(kWidths[kLetters.find(letter)]);
      lines.back() += name;
    }
  }
  return lines;
}

}  // namespace warpsmith::ptx
