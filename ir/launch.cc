#include "ir/launch.h"

#include <bit>

namespace warpsmith {

std::vector<Field> FieldsOf(const Launch& launch) {
  std::vector<Field> fields;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    if (argument.kind == Argument::kModuleMap) continue;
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

}  // namespace warpsmith
