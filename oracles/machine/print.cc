#include "oracles/machine/print.h"

#include <bit>

#include "absl/strings/str_format.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// Each function gives nothing where the text is open, or CUDA does not define it.
class Formatter {
 public:
  Formatter(const MachineThread& thread, uint64_t arguments, AddressMap unmoved)
      : thread_(thread), unmoved_(unmoved), next_argument_(arguments) {}

  std::optional<std::string> Run(uint64_t format_address) {
    const std::optional<std::string> format = StringAt(format_address);
    if (!format) return std::nullopt;
    std::string text;
    for (size_t at = 0; at < format->size(); ++at) {
      if ((*format)[at] != '%') {
        text += (*format)[at];
        continue;
      }
      const size_t letter = format->find_first_not_of("#0+- .123456789hl", at + 1);
      if (letter == std::string::npos) return std::nullopt;
      const std::optional<std::string> field = Field(format->substr(at, letter + 1 - at));
      if (!field) return std::nullopt;
      text += *field;
      at = letter;
    }
    return text;
  }

 private:
  static constexpr int kMostArguments = 32;
  static constexpr size_t kLongestSpecifier = 8;  // Which keeps a width within reason.

  ir::Value Read(uint64_t address, int size) {
    const Machine::Place place = thread_.Locate(unmoved_(address), size, size, false);
    return thread_.machine.status.ok() ? LoadValue(place.memory, place.at, size) : kUnwritten;
  }

  std::optional<std::string> StringAt(uint64_t address) {
    std::string text;
    while (text.size() < kMostPrintedBytes) {
      const ir::Value letter = Read(address + text.size(), 1);
      if (letter.open != 0) break;
      if (letter.bits == 0) return text;
      text += static_cast<char>(letter.bits);
    }
    return std::nullopt;
  }

  // Each is aligned to its size.
  ir::Value NextArgument(int size) {
    const uint64_t address = (next_argument_ + size - 1) / size * size;
    next_argument_ = address + size;
    return ++arguments_ <= kMostArguments ? Read(address, size) : kUnwritten;
  }

  template <typename T>
  static std::optional<std::string> Text(const std::string& specifier, const T& value) {
    std::string text;
    if (!absl::FormatUntyped(&text, absl::UntypedFormatSpec(specifier), {absl::FormatArg(value)}))
      return std::nullopt;
    return text;
  }

  std::optional<std::string> Field(const std::string& specifier) {
    const auto says = [&](const char* letters) {
      return specifier.find_first_of(letters, 1) != std::string::npos;
    };
    if (specifier == "%%") return "%";
    if (specifier.size() > kLongestSpecifier || !says("cdiouxXeEfgGs")) return std::nullopt;
    const ir::Value value = NextArgument(says("leEfgGs") ? 8 : 4);
    if (says("eEfgG")) {
      // An approximate result is often known to more digits than are printed.
      const auto least = Text(specifier, std::bit_cast<double>(value.bits & ~value.open));
      const auto most = Text(specifier, std::bit_cast<double>(value.bits | value.open));
      return value.open >> 52 == 0 && least == most ? least : std::nullopt;
    }
    if (value.open != 0 || specifier.find("hh") != std::string::npos) return std::nullopt;
    if (says("s")) {
      const std::optional<std::string> string =
          value.bits != 0 ? StringAt(value.bits) : std::nullopt;
      return string ? Text(specifier, *string) : std::nullopt;
    }
    if (says("c")) {
      const auto letter = static_cast<char>(value.bits);
      return letter != 0 ? Text(specifier, letter) : std::nullopt;
    }
    const int bits = says("l") ? 64 : says("h") ? 16 : 32;
    return says("di") ? Text(specifier, SignExtend(value.bits, bits))
                      : Text(specifier, value.bits & LowMask(bits));
  }

  MachineThread thread_;
  AddressMap unmoved_;
  uint64_t next_argument_;
  int arguments_ = 0;
};

}  // namespace

std::optional<std::string> FormatPrinted(const MachineThread& thread, uint64_t format,
                                         uint64_t arguments, AddressMap unmoved) {
  return Formatter(thread, arguments, unmoved).Run(format);
}

void AddPrinted(const MachineThread& thread, const std::optional<std::string>& text) {
  Printed& printed = thread.machine.report.printed;
  const std::pair printer(thread.machine.cluster, thread.id);
  if (std::exchange(printed.last_printer, printer) != printer && printed.calls > 0)
    printed.by_several_threads = true;
  ++printed.calls;
  if (!text) printed.is_open = true;
  if (text && !text->ends_with('\n')) printed.ends_each_line = false;
  // Open text still counts as written.
  if (text || printed.text.empty()) printed.text += text.value_or("?");
}

Cells PrintedCells(const ir::Launch& launch, const Printed& printed) {
  Cells cells = KnownCells(launch.PrintedOutput(printed.text));
  const bool is_open = printed.is_open || printed.order() > launch.print_order;
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i].open = is_open ? 0xff : 0;
    cells[i].stored = i < printed.text.size();
  }
  return cells;
}

}  // namespace warpsmith::oracles
