#include "runtime/cubin/elf_file.h"

#include <algorithm>

namespace warpsmith::runtime {

ElfFile::ElfFile(std::string_view file) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  // It only reads.
  elf_.reset(elf_memory(const_cast<char*>(file.data()), file.size()));
  size_t names = 0;
  GElf_Shdr table{};
  if (elf_getshdrstrndx(elf_.get(), &names) != 0 ||
      gelf_getshdr(elf_getscn(elf_.get(), names), &table) == nullptr)
    return;
  for (Elf_Scn* at = nullptr; (at = elf_nextscn(elf_.get(), at)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(at, &header);
    sections_.push_back(
        {StringAt(Part(file, table.sh_offset, table.sh_size), header.sh_name),
         Part(file, header.sh_offset, header.sh_type == SHT_NOBITS ? 0 : header.sh_size), at,
         header});
  }
  symbols_ = elf_getdata(Named(".symtab").handle, nullptr);
}

ElfFile::Section ElfFile::Named(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? Section{} : *found;
}

GElf_Sym ElfFile::Symbol(size_t number) const {
  GElf_Sym symbol{};
  gelf_getsym(symbols_, static_cast<int>(number), &symbol);
  return symbol;
}

std::vector<GElf_Rela> ElfFile::Relocations(const Section& section) {
  std::vector<GElf_Rela> all;
  Elf_Data* table = elf_getdata(section.handle, nullptr);
  GElf_Rela with_addend;
  for (int i = 0; gelf_getrela(table, i, &with_addend) != nullptr; ++i) all.push_back(with_addend);
  GElf_Rel plain;
  for (int i = 0; gelf_getrel(table, i, &plain) != nullptr; ++i)
    all.push_back({plain.r_offset, plain.r_info, 0});
  return all;
}

}  // namespace warpsmith::runtime
