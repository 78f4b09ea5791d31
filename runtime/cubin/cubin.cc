#include "runtime/cubin/cubin.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "runtime/cubin/elf_file.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// Runs the DWARF line program that leads from SASS to PTX. Each of its sequences starts with an
// address that is relocated to a function. libdw is no help: it reads only .debug_line, and sorts
// the rows by address, which starts at 0 in every function.
class LineProgram {
 public:
  LineProgram(const ElfFile& elf, std::map<size_t, CubinFunction>& by_section)
      : program_(elf.Named(".nv_debug_line_sass").bytes) {
    if (program_.empty()) return;
    const std::string_view text = elf.Named(".nv_debug_ptx_txt").bytes;
    for (size_t at = 0; at < text.size(); at += lines_.back().size() + 1)
      lines_.push_back(StringAt(text, at));
    for (const char* name : {".rela.nv_debug_line_sass", ".rel.nv_debug_line_sass"}) {
      for (const GElf_Rela& relocation : elf.Relocations(elf.Named(name))) {
        const GElf_Sym symbol = elf.Symbol(GELF_R_SYM(relocation.r_info));
        if (const auto function = by_section.find(symbol.st_shndx); function != by_section.end())
          starts_[relocation.r_offset] = {&function->second, symbol.st_value};
      }
    }
  }

  void Run() {
    const auto line_base = ValueAt<int8_t>(program_, 12);
    const int line_range = std::max<int>(ValueAt<uint8_t>(program_, 13), 1);
    const int first_special = ValueAt<uint8_t>(program_, 14);
    for (at_ = size_t{10} + ValueAt<uint32_t>(program_, 6); at_ < program_.size();) {
      const int opcode = ValueAt<uint8_t>(program_, at_++);
      if (opcode >= first_special) {
        AddRow((opcode - first_special) / line_range,
               line_base + ((opcode - first_special) % line_range));
      } else if (opcode == kExtended) {
        RunExtended();
      } else if (opcode == kCopy) {
        AddRow(0, 0);
      } else if (opcode == kAdvanceAddress) {
        address_ += Number(false);
      } else if (opcode == kAdvanceLine) {
        line_ += Number(true);
      } else {
        for (int left = ValueAt<uint8_t>(program_, 14 + opcode); left > 0; --left) Number(false);
      }
    }
  }

 private:
  enum Opcode : uint8_t { kExtended, kCopy, kAdvanceAddress, kAdvanceLine };
  static constexpr int kEndSequence = 1;

  // LEB128.
  uint64_t Number(bool is_signed) {
    uint64_t value = 0;
    for (int shift = 7; shift < 64; shift += 7) {
      const auto byte = ValueAt<uint8_t>(program_, at_++);
      value |= uint64_t{byte & 0x7fU} << (shift - 7);
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value | (~uint64_t{0} << shift) : value;
    }
    return value;
  }

  void RunExtended() {
    const uint64_t length = std::min<uint64_t>(Number(false), program_.size());
    if (ValueAt<uint8_t>(program_, at_) == kEndSequence) {
      AddRow(0, 0);
      function_ = nullptr;
      line_ = 1;
    } else if (const auto start = starts_.find(at_ + 1); start != starts_.end()) {
      std::tie(function_, address_) = start->second;
    }
    at_ += length;
  }

  // The instructions since the last row belong to that row's line.
  void AddRow(int bytes, int lines) {
    address_ += bytes;
    line_ += lines;
    if (function_ == nullptr) return;
    function_->ptx_lines.resize(
        std::max<size_t>(function_->ptx_lines.size(),
                         std::min<uint64_t>(address_, function_->code.size()) / 16),
        last_);
    last_ = line_ - 1 < lines_.size() ? lines_[line_ - 1] : "";
  }

  std::string_view program_;
  std::vector<std::string_view> lines_;
  std::map<uint64_t, std::pair<CubinFunction*, uint64_t>> starts_;
  size_t at_ = 0;
  CubinFunction* function_ = nullptr;
  uint64_t address_ = 0;
  uint64_t line_ = 1;
  std::string_view last_;
};

}  // namespace

std::vector<CubinFunction> ReadCubin(std::string_view cubin) {
  constexpr std::string_view kText = ".text.";
  const ElfFile elf(cubin);
  std::map<size_t, CubinFunction> by_section;
  for (const auto& [name, bytes, handle, header] : elf.sections()) {
    if (name.starts_with(kText))
      by_section[elf_ndxscn(handle)] = {name.substr(kText.size()), bytes};
  }
  LineProgram(elf, by_section).Run();
  std::vector<CubinFunction> functions;
  functions.reserve(by_section.size());
  for (auto& [section, function] : by_section) functions.push_back(std::move(function));
  return functions;
}

int ReleaseOfCubin(std::string_view cubin) {
  if (!cubin.starts_with(ELFMAG)) return 0;
  // Before version 8 of the format, the header has it as 129.
  const auto header = ValueAt<Elf64_Ehdr>(cubin, 0);
  if (header.e_ident[EI_ABIVERSION] < 8)
    return header.e_version < 100 || header.e_version > 129
               ? 0
               : static_cast<int>((header.e_version / 10 * 100) + (header.e_version % 10));
  const std::string_view note = ElfFile(cubin).Named(".note.nv.tkinfo").bytes;
  const std::vector<std::string> numbers = Split(NumberAfter(note, ", release "), '.');
  if (numbers.size() != 2) return 0;
  return static_cast<int>((100 * ParseUnsigned(numbers[0]).value_or(0)) +
                          ParseUnsigned(numbers[1]).value_or(0));
}

}  // namespace warpsmith::runtime
