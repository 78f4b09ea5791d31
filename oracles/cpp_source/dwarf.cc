#include "oracles/cpp_source/dwarf.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// The bytes of a section. Past its end it gives zeros, which end every list.
class Section {
 public:
  Section(std::string_view ptx, std::string_view name) {
    size_t start = ptx.find(".section");
    while (start != std::string::npos && ptx.substr(start, 32).find(name) == std::string::npos)
      start = ptx.find(".section", start + 1);
    if (start == std::string::npos) return;
    for (absl::string_view line : absl::StrSplit(ForAbseil(ptx.substr(start)), '\n')) {
      line = absl::StripAsciiWhitespace(line.substr(0, line.find("//")));
      if (line.find('}') != std::string::npos) break;
      AddLine(absl::StrSplit(line, absl::ByAnyChar(" \t,"), absl::SkipEmpty()));
    }
  }

  bool AtEnd() const { return at >= bytes_.size(); }
  // The name that stands for the value at this place, if one does.
  std::string NameHere() const { return names_.contains(at) ? names_.at(at) : ""; }

  uint64_t Fixed(int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; ++i, ++at) value |= uint64_t{AtEnd() ? 0U : bytes_[at]} << (8 * i);
    return value;
  }

  uint64_t Leb128() {
    uint64_t value = 0;
    for (uint64_t shift = 0, byte = 0x80; (byte & 0x80) != 0; shift += 7) {
      byte = Fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  std::string String() {
    std::string text;
    while (const auto letter = static_cast<char>(Fixed(1))) text += letter;
    return text;
  }

  size_t at = 0;

 private:
  void AddLine(const std::vector<std::string>& words) {
    if (words.empty() || !words[0].starts_with(".b")) return;
    const int size =
        static_cast<int>(std::min<uint64_t>(ParseUnsigned(words[0].substr(2)).value_or(0) / 8, 8));
    for (const std::string& word : std::span(words).subspan(1)) {
      const std::optional<uint64_t> number = ParseUnsigned(word);
      if (!number) names_[bytes_.size()] = word;
      std::ranges::copy(LittleEndianBytes(number.value_or(0), size), std::back_inserter(bytes_));
    }
  }

  Bytes bytes_;
  std::map<size_t, std::string> names_;
};

struct Abbreviation {
  uint64_t tag = 0;
  bool has_children = false;
  std::vector<std::pair<uint64_t, uint64_t>> forms = {};  // Of each attribute.
};

std::map<uint64_t, Abbreviation> ReadAbbreviations(Section section) {
  std::map<uint64_t, Abbreviation> all;
  while (const uint64_t code = section.Leb128()) {
    Abbreviation& one = all[code];
    one.tag = section.Leb128();
    one.has_children = section.Fixed(1) != 0;
    while (const uint64_t attribute = section.Leb128())
      one.forms.emplace_back(attribute, section.Leb128());
    section.Leb128();
  }
  return all;
}

// Of an expression, only an address and a constant that is added to it.
DwarfEntry::Field ReadBlock(Section& info, uint64_t size) {
  constexpr uint64_t kAddress = 0x03;
  constexpr uint64_t kPlusConstant = 0x23;
  const size_t end = info.at + size;
  DwarfEntry::Field field;
  while (info.at < end && !info.AtEnd()) {
    const uint64_t operation = info.Fixed(1);
    if (operation == kAddress) {
      field.text = info.NameHere();
      info.Fixed(8);
    } else if (operation == kPlusConstant) {
      field.number += info.Leb128();
    } else {
      break;
    }
  }
  info.at = end;
  return field;
}

// The numbers are DW_FORM codes.
std::optional<DwarfEntry::Field> ReadField(Section& info, uint64_t form, size_t unit) {
  using Field = DwarfEntry::Field;
  switch (form) {
    case 0x01:
    case 0x07: return Field{info.Fixed(8)};
    case 0x03: return ReadBlock(info, info.Fixed(2));
    case 0x04: return ReadBlock(info, info.Fixed(4));
    case 0x05: return Field{info.Fixed(2)};
    case 0x06:
    case 0x0e: return Field{info.Fixed(4)};
    case 0x08: return Field{0, info.String()};
    case 0x09: return ReadBlock(info, info.Leb128());
    case 0x0a: return ReadBlock(info, info.Fixed(1));
    case 0x0b:
    case 0x0c: return Field{info.Fixed(1)};
    case 0x0d:
    case 0x0f: return Field{info.Leb128()};
    case 0x13: return Field{unit + info.Fixed(4)};
    default: return std::nullopt;
  }
}

}  // namespace

Dwarf ReadDwarf(std::string_view ptx) {
  constexpr size_t kRestOfUnitHeader = 7;
  const auto abbreviations = ReadAbbreviations(Section(ptx, ".debug_abbrev"));
  Section info(ptx, ".debug_info");
  Dwarf dwarf;
  while (!info.AtEnd()) {
    const size_t unit = info.at;
    const size_t end = unit + 4 + info.Fixed(4);
    info.at += kRestOfUnitHeader;
    std::vector<DwarfEntry*> parents;
    while (info.at < end && !info.AtEnd()) {
      const size_t number = info.at;
      const uint64_t code = info.Leb128();
      if (code == 0) {
        if (!parents.empty()) parents.pop_back();
        continue;
      }
      const auto abbreviation = abbreviations.find(code);
      if (abbreviation == abbreviations.end()) return {};
      DwarfEntry& entry = dwarf[number] = {abbreviation->second.tag};
      for (const auto& [attribute, form] : abbreviation->second.forms) {
        std::optional<DwarfEntry::Field> field = ReadField(info, form, unit);
        if (!field) return {};
        entry.fields[attribute] = *std::move(field);
      }
      if (!parents.empty()) parents.back()->children.push_back(number);
      if (abbreviation->second.has_children) parents.push_back(&entry);
    }
  }
  return dwarf;
}

}  // namespace warpsmith::oracles
