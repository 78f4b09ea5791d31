#include "oracles/cpp_source/source_types.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::oracles {
namespace {

using enum DwarfEntry::Attribute;

// A type that is larger or deeper counts as unknown.
constexpr uint64_t kMostTypeBytes = uint64_t{1} << 20;
constexpr int kMostTypeDepth = 64;

// DW_ATE codes.
constexpr uint64_t kBoolean = 2;
constexpr uint64_t kSignedCharacter = 6;
constexpr uint64_t kUnsignedCharacter = 8;

bool IsAggregate(const DwarfEntry& type) {
  return type.tag == DwarfEntry::kStruct || type.tag == DwarfEntry::kClass ||
         type.tag == DwarfEntry::kUnion;
}

bool IsPointer(const DwarfEntry& type) {
  return type.tag == DwarfEntry::kPointer || type.tag == DwarfEntry::kReference;
}

void SetBits(uint64_t first, uint64_t count, Bytes& mask) {
  for (uint64_t bit = first; bit < first + count && bit / 8 < mask.size(); ++bit)
    mask[bit / 8] |= 1U << (bit % 8);
}

}  // namespace

bool TypeLayout::has_padding() const {
  return std::ranges::count(value_bits, 0xff) < std::ssize(value_bits);
}

SourceTypes::SourceTypes(std::string_view ptx, const ptx::Function& kernel)
    : dwarf_(ReadDwarf(ptx)) {
  for (const auto& [number, entry] : dwarf_) {
    // A struct with no data, such as a tag or a functor, is never copied into a buffer.
    if (padded_type_.empty() && IsAggregate(entry)) {
      const TypeLayout layout = LayoutOf(number);
      if (layout.has_padding() && std::ranges::max(layout.value_bits) != 0)
        padded_type_ = entry.Has(kName) ? entry.Text(kName) : "a struct";
    }
    if (entry.tag != DwarfEntry::kFunction || !entry.Has(kLowPc) ||
        entry.Text(entry.Has(kLinkageName) ? kLinkageName : kName) != kernel.name)
      continue;
    std::vector<uint64_t> listed = entry.children;
    std::erase_if(listed, [&](uint64_t child) { return At(child).tag != DwarfEntry::kParameter; });
    for (size_t i = 0; i < listed.size(); ++i) {
      // One that has no name may be left out. Then only a location tells which another is.
      const std::string place = At(listed[i]).Text(kLocation);
      const std::string start = kernel.name + "_param_";
      std::optional<uint64_t> position =
          place.starts_with(start) ? ParseUnsigned(place.substr(start.size())) : std::nullopt;
      if (listed.size() == kernel.parameters.size()) position = i;
      if (position) parameters_[*position] = At(listed[i]).Number(kType);
    }
  }
}

const DwarfEntry& SourceTypes::At(uint64_t number) const {
  const auto found = dwarf_.find(number);
  return found == dwarf_.end() ? nothing_ : found->second;
}

// Through typedefs, const and the like.
const DwarfEntry& SourceTypes::Unqualified(uint64_t type) const {
  const DwarfEntry* entry = &At(type);
  for (int depth = 0; depth < kMostTypeDepth && entry->Has(kType) && !entry->Has(kByteSize) &&
                      !IsPointer(*entry) && entry->tag != DwarfEntry::kArray;
       ++depth)
    entry = &At(entry->Number(kType));
  return *entry;
}

uint64_t SourceTypes::BytesOf(uint64_t type, int depth) const {
  const DwarfEntry& entry = Unqualified(type);
  if (IsPointer(entry)) return 8;
  if (entry.tag != DwarfEntry::kArray || depth > kMostTypeDepth) return entry.Number(kByteSize);
  uint64_t bytes = BytesOf(entry.Number(kType), depth + 1);
  for (const uint64_t child : entry.children) {
    const DwarfEntry& range = At(child);
    bytes *= range.Has(kUpperBound) ? range.Number(kUpperBound) + 1 : range.Number(kCount);
  }
  return bytes;
}

void SourceTypes::AddMember(const DwarfEntry& member, size_t offset, int depth,
                            TypeLayout& layout) const {
  offset += member.Number(kMemberLocation);
  if (!member.Has(kBitSize)) return AddBits(member.Number(kType), offset, depth + 1, layout);
  // DWARF 2 counts a bit field from the top of its word.
  const uint64_t first =
      member.Has(kDataBitOffset)
          ? member.Number(kDataBitOffset)
          : (8 * member.Number(kByteSize)) - member.Number(kBitOffset) - member.Number(kBitSize);
  SetBits((8 * offset) + first, member.Number(kBitSize), layout.value_bits);
}

void SourceTypes::AddBits(uint64_t type, size_t offset, int depth, TypeLayout& layout) const {
  const DwarfEntry& entry = Unqualified(type);
  const uint64_t bytes = BytesOf(type);
  if (depth > kMostTypeDepth || offset + bytes > layout.value_bits.size()) return;
  if (entry.tag == DwarfEntry::kArray) {
    const uint64_t stride = BytesOf(entry.Number(kType));
    for (uint64_t at = 0; stride > 0 && at < bytes; at += stride)
      AddBits(entry.Number(kType), offset + at, depth + 1, layout);
  } else if (IsAggregate(entry) && !entry.Has(kDeclaration)) {
    const size_t bools = layout.bools.size();
    for (const uint64_t child : entry.children) {
      const DwarfEntry& member = At(child);
      // A static member is only declared here.
      if ((member.tag == DwarfEntry::kMember || member.tag == DwarfEntry::kBase) &&
          !member.Has(kDeclaration))
        AddMember(member, offset, depth, layout);
    }
    if (entry.tag == DwarfEntry::kUnion)
      layout.bools.resize(bools);  // Another member may be the live one.
  } else {
    SetBits(8 * offset, 8 * bytes, layout.value_bits);
    if (IsPointer(entry)) layout.pointers[offset] = entry.Number(kType);
    if (entry.Number(kEncoding) == kBoolean) layout.bools.push_back(offset);
  }
}

TypeLayout SourceTypes::LayoutOf(uint64_t type) const {
  const uint64_t bytes = BytesOf(type);
  if (bytes > kMostTypeBytes) return {};
  TypeLayout layout{Bytes(bytes)};
  AddBits(type, 0, 0, layout);
  return layout;
}

TypeLayout SourceTypes::ElementOf(uint64_t type) const {
  for (int depth = 0; depth < kMostTypeDepth && Unqualified(type).tag == DwarfEntry::kArray;
       ++depth)
    type = Unqualified(type).Number(kType);
  const uint64_t encoding = Unqualified(type).Number(kEncoding);
  if (encoding == kSignedCharacter || encoding == kUnsignedCharacter) return {};
  const TypeLayout layout = LayoutOf(type);
  // A compiler may leave out the members of a type that the kernel only points to.
  return std::ranges::count(layout.value_bits, 0) == std::ssize(layout.value_bits) ? TypeLayout{}
                                                                                   : layout;
}

std::vector<TypeLayout> SourceTypes::OfArguments(const ir::Launch& launch) const {
  std::vector<TypeLayout> layouts(launch.arguments.size());
  for (const auto& field : FieldsOf(launch)) {
    if (!parameters_.contains(field.parameter)) continue;
    const TypeLayout whole = LayoutOf(parameters_.at(field.parameter));
    const ir::Argument& argument = launch.arguments[field.argument];
    TypeLayout& layout = layouts[field.argument];
    if (argument.kind == ir::Argument::kBuffer && whole.pointers.contains(field.offset))
      layout = ElementOf(whole.pointers.at(field.offset));
    if (argument.kind != ir::Argument::kValue) continue;
    layout.value_bits.assign(field.size, 0xff);
    for (const size_t at : whole.bools) {
      if (std::cmp_greater_equal(at, field.offset) && std::cmp_less(at - field.offset, field.size))
        layout.bools.push_back(at - field.offset);
    }
  }
  return layouts;
}

std::vector<TypeLayout> SourceTypes::OfOutputs(const ir::Launch& launch) const {
  std::vector<TypeLayout> arguments = OfArguments(launch);
  std::vector<TypeLayout> outputs;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (launch.arguments[i].has_buffer()) outputs.push_back(std::move(arguments[i]));
  }
  for (const ir::ModuleVariable& variable : launch.variables) {
    const auto found = std::ranges::find_if(dwarf_, [&](const auto& numbered) {
      return numbered.second.tag == DwarfEntry::kVariable &&
             numbered.second.Text(kLocation) == variable.name;
    });
    outputs.push_back(found == dwarf_.end() ? TypeLayout{}
                                            : ElementOf(found->second.Number(kType)));
  }
  return outputs;
}

bool SourceTypes::MendBools(ir::Launch& launch) const {
  const std::vector<TypeLayout> layouts = OfArguments(launch);
  bool were_valid = true;
  for (size_t i = 0; i < layouts.size(); ++i) {
    ir::Argument& argument = launch.arguments[i];
    for (const size_t first : layouts[i].bools) {
      for (size_t at = first; at < argument.bytes.size(); at += layouts[i].value_bits.size()) {
        if (argument.bytes[at] <= 1) continue;
        argument.bytes[at] &= 1;
        argument.recipe.clear();
        were_valid = false;
      }
    }
  }
  return were_valid;
}

std::vector<LocalObject> SourceTypes::LocalObjects() const {
  std::vector<LocalObject> objects;
  for (const auto& [number, entry] : dwarf_) {
    const bool is_object =
        entry.tag == DwarfEntry::kVariable || entry.tag == DwarfEntry::kParameter;
    if (is_object && !entry.Text(kLocation).empty())
      objects.push_back({entry.Text(kLocation), static_cast<int64_t>(entry.Number(kLocation)),
                         static_cast<int64_t>(BytesOf(entry.Number(kType)))});
  }
  return objects;
}

}  // namespace warpsmith::oracles
