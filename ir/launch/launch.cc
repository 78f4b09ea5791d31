#include "ir/launch/launch.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_join.h"
#include "support/text.h"

namespace warpsmith::ir {

Bytes Argument::Table(uint64_t address) const {
  constexpr int kAlignment = 16;
  const size_t first = RoundUp(8 * rows, kAlignment);
  Bytes table;
  for (int row = 0; row < rows; ++row) {
    const size_t pitch = (bytes.size() - first) / rows / kAlignment * kAlignment;
    std::ranges::copy(LittleEndianBytes(address + first + (row * pitch), 8),
                      std::back_inserter(table));
  }
  return table;
}

size_t Launch::buffer_count() const {
  return std::ranges::count_if(arguments, &Argument::has_buffer);
}

std::string Launch::OutputName(size_t output) const {
  const size_t other = output - buffer_count();
  if (output >= buffer_count() && other < variables.size())
    return "variable " + variables[other].name;
  return other == variables.size() && printed_bytes > 0 ? "the printed text"
                                                        : Cat("buffer ", output);
}

Bytes Launch::PrintedOutput(std::string text) const {
  if (print_order == PrintOrder::kAnyLetters) std::ranges::sort(text);
  if (print_order == PrintOrder::kAnyLines && !text.empty()) {
    std::vector<std::string> lines = Split(text, '\n');
    std::sort(lines.begin(), lines.end() - 1);  // The last is what follows the last line end.
    text = absl::StrJoin(lines, "\n");
  }
  text.resize(printed_bytes);
  return {text.begin(), text.end()};
}

std::vector<Field> FieldsOf(const Launch& launch) {
  std::vector<Field> fields;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    if (!argument.is_parameter()) continue;
    Field field{i, fields.empty() ? 0 : fields.back().parameter + 1, 0, 8};
    if (argument.kind == Argument::kValue) field.size = static_cast<int>(argument.bytes.size());
    int alignment =
        field.size <= 8 && std::has_single_bit(static_cast<unsigned>(field.size)) ? field.size : 1;
    if (argument.kind == Argument::kTensorMap) {
      field.size = kTensorMapBytes;
      alignment = 64;
    }
    if (argument.joined && !fields.empty()) {
      field.parameter = fields.back().parameter;
      field.offset = RoundUp(fields.back().offset + fields.back().size, alignment);
    }
    fields.push_back(field);
  }
  return fields;
}

}  // namespace warpsmith::ir
