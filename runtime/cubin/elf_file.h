// The sections, symbols and relocations of an ELF file in memory. Of a damaged one, what can be
// read.
#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace warpsmith::runtime {

inline std::string_view Part(std::string_view bytes, uint64_t at,
                             uint64_t size = std::string_view::npos) {
  return at <= bytes.size() ? bytes.substr(at, size) : "";
}

// Zeros, past the end.
template <typename T>
T ValueAt(std::string_view bytes, uint64_t at) {
  T value{};
  Part(bytes, at).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

inline std::string_view StringAt(std::string_view table, uint64_t at) {
  const std::string_view rest = Part(table, at);
  return rest.substr(0, rest.find('\0'));
}

// All that libelf shares between threads is its version, so each thread may have a file of its own.
class ElfFile {
 public:
  // The views are of the file itself, so they outlive libelf's handle.
  struct Section {
    std::string_view name;
    std::string_view bytes;
    Elf_Scn* handle = nullptr;
    GElf_Shdr header = {};
  };

  explicit ElfFile(std::string_view file);

  // By their numbers, so the first is empty.
  const std::vector<Section>& sections() const { return sections_; }
  // An empty one, if there is none.
  Section Named(std::string_view name) const;
  size_t symbol_count() const {
    return symbols_ == nullptr ? 0 : symbols_->d_size / sizeof(GElf_Sym);
  }
  GElf_Sym Symbol(size_t number) const;
  // Of a section of relocations, with or without addends.
  static std::vector<GElf_Rela> Relocations(const Section& section);

 private:
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::vector<Section> sections_ = {{}};
  Elf_Data* symbols_ = nullptr;
};

}  // namespace warpsmith::runtime
