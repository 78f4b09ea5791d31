#include "oracles/sass_emulator/decode/program.h"

#include "absl/strings/str_format.h"
#include "runtime/cubin/elf_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

using runtime::CubinImage;
using runtime::kInstructionBytes;

constexpr size_t kMostRemembered = 500'000;  // Some 200 MB.
constexpr size_t kMostVariableBytes = size_t{1} << 29;

// Bits 105 to 121 of a word say when it is issued, not what it does. The target takes their place.
std::array<uint64_t, 2> KeyOf(int arch, std::string_view words, size_t place) {
  constexpr int kSchedule = 105 - 64;
  auto key = runtime::ValueAt<std::array<uint64_t, 2>>(words, place * kInstructionBytes);
  key[1] = (key[1] & ~(LowMask(17) << kSchedule)) | (static_cast<uint64_t>(arch) << kSchedule);
  return key;
}

absl::Status Relocate(size_t section, const CubinImage::Relocation& relocation, Program& program) {
  const bool in_code = program.image.sections[section].kind == CubinImage::Section::kCode;
  uint64_t value = program.AddressOf(program.image.symbols[relocation.symbol]) + relocation.addend;
  if (!in_code) {
    Cells& cells = program.data[section];
    if (relocation.kind != CubinImage::Relocation::kAddress || relocation.at + 8 > cells.size())
      return absl::UnimplementedError(
          "the SASS interpreter lacks a relocation of this cubin's data");
    // A relocation with no addend of its own has it here.
    value += LoadValue(cells, relocation.at, 8).bits;
    std::ranges::copy(KnownCells(LittleEndianBytes(value, 8)), &cells[relocation.at]);
    return absl::OkStatus();
  }
  auto& shared = program.code[(program.addresses[section] - kFirstInstruction + relocation.at) /
                              kInstructionBytes];
  Instruction own = *shared;
  auto* immediate = std::ranges::find(own.operands, Operand::kImmediate, &Operand::kind);
  if (relocation.kind == CubinImage::Relocation::kOther || immediate == own.operands.end()) {
    own.meaning = nullptr;
  } else {
    immediate->value += value;
    immediate->address_part = relocation.kind == CubinImage::Relocation::kHighWord
                                  ? Operand::kHighWord
                                  : Operand::kLowWord;
  }
  shared = std::make_shared<Instruction>(std::move(own));
  return absl::OkStatus();
}

}  // namespace

uint64_t Program::AddressOf(const CubinImage::Symbol& symbol) const {
  return symbol.section == 0 ? AddressOf(code.size() + (&symbol - image.symbols.data()))
                             : addresses[symbol.section] + symbol.at;
}

std::string Program::Describe(size_t place) const {
  return Cat("`", code[place]->text, "` at ", PlaceText(place));
}

std::string Program::PlaceText(size_t place) const {
  const auto next = std::ranges::upper_bound(functions, place, {}, &Function::first);
  const Function function = next == functions.begin() ? Function{"the module"} : *std::prev(next);
  return absl::StrFormat("0x%x of %s", (place - function.first) * kInstructionBytes,
                         ForAbseil(function.name));
}

absl::StatusOr<std::vector<std::shared_ptr<const Instruction>>> Loader::Decode(
    int arch, std::string_view words) {
  std::vector<std::shared_ptr<const Instruction>> code(words.size() / kInstructionBytes);
  absl::flat_hash_map<Key, size_t> places;  // Of the new words, in `unknown`.
  std::string unknown;
  {
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < code.size(); ++i) {
      const Key key = KeyOf(arch, words, i);
      if (const auto found = decoded_.find(key); found != decoded_.end()) {
        code[i] = found->second;
      } else if (places.emplace(key, places.size()).second) {
        unknown += words.substr(i * kInstructionBytes, kInstructionBytes);
      }
    }
  }
  ASSIGN_OR_RETURN(const std::vector<runtime::WordPrinter::Line> lines,
                   printer_.Print(arch, unknown));
  std::vector<std::shared_ptr<const Instruction>> fresh;
  for (const auto& [text, address] : lines) {
    const auto float_bits =
        runtime::ValueAt<uint32_t>(unknown, (fresh.size() * kInstructionBytes) + 4);
    fresh.push_back(std::make_shared<Instruction>(decoder_.Decode(text, address, float_bits)));
  }
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == nullptr) code[i] = fresh[places.at(KeyOf(arch, words, i))];
  }
  const std::lock_guard lock(mutex_);
  if (decoded_.size() > kMostRemembered) decoded_.clear();
  for (const auto& [key, place] : places) decoded_.emplace(key, fresh[place]);
  return code;
}

absl::StatusOr<Program> Loader::Load(std::string_view cubin) {
  absl::StatusOr<CubinImage> image = runtime::ReadImage(cubin);
  if (!image.ok())
    return absl::UnimplementedError(
        Cat("the SASS interpreter cannot load the build: ", image.status().message()));
  Program program{*std::move(image)};
  const std::vector<CubinImage::Section>& sections = program.image.sections;
  program.addresses.resize(sections.size());
  program.data.resize(sections.size());
  std::string words;
  size_t variable_bytes = 0;
  for (size_t i = 0; i < sections.size(); ++i) {
    const CubinImage::Section& section = sections[i];
    if (section.kind == CubinImage::Section::kCode) {
      program.addresses[i] = kFirstInstruction + words.size();
      words +=
          section.bytes.substr(0, section.bytes.size() / kInstructionBytes * kInstructionBytes);
    } else if (IsOneOf(section.kind,
                       {CubinImage::Section::kGlobal, CubinImage::Section::kConstant})) {
      variable_bytes += std::min(section.size, kMostVariableBytes + 1);
      if (variable_bytes > kMostVariableBytes ||
          std::cmp_greater_equal(static_cast<unsigned>(section.bank), kBanks))
        return absl::UnimplementedError(
            "the SASS interpreter's limits are 512 MiB of variables and 18 constant banks");
      Bytes bytes(section.bytes.begin(), section.bytes.end());
      bytes.resize(section.size);
      program.data[i] = KnownCells(bytes);
      program.addresses[i] = RegionAddress(
          section.kind == CubinImage::Section::kGlobal ? program.regions++ : section.bank);
    }
  }
  ASSIGN_OR_RETURN(program.code, Decode(program.image.arch, words));
  for (const CubinImage::Symbol& symbol : program.image.symbols) {
    if (sections[symbol.section].kind == CubinImage::Section::kCode && symbol.at == 0 &&
        symbol.size > 0)
      program.functions.push_back(
          {symbol.name, (program.AddressOf(symbol) - kFirstInstruction) / kInstructionBytes});
  }
  std::ranges::sort(program.functions, {}, &Program::Function::first);
  for (size_t i = 0; i < sections.size(); ++i) {
    for (const CubinImage::Relocation& relocation : sections[i].relocations)
      RETURN_IF_ERROR(Relocate(i, relocation, program));
  }
  return program;
}

}  // namespace warpsmith::oracles::sass
