#include "runtime/cubin/image.h"

#include <functional>
#include <map>

#include "runtime/cubin/elf_file.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// NVIDIA documents none of these numbers. nvdisasm shows their names.
constexpr int kEntryPoint = 0x10;  // In a symbol's st_other.
enum Attribute : uint8_t {
  kParameterBank = 0x0a,
  kFrameSize = 0x11,
  kMinStackSize = 0x12,
  kParameterInfo = 0x17,
  kRegisterCount = 0x2f,
  kBlocksPerCluster = 0x3d,
  kLargeParameterInfo = 0x45,
};

CubinImage::Relocation::Kind KindOfRelocation(uint64_t type) {
  switch (type) {
    case 2:                                            // R_CUDA_64
    case 4:                                            // R_CUDA_G64
    case 58:                                           // R_CUDA_ABS47_34
    case 75: return CubinImage::Relocation::kAddress;  // R_CUDA_ABS55_16_34
    case 56: return CubinImage::Relocation::kLowWord;
    case 57: return CubinImage::Relocation::kHighWord;
    default: return CubinImage::Relocation::kOther;
  }
}

CubinImage::Section SectionOf(const ElfFile::Section& section) {
  constexpr std::string_view kConstant = ".nv.constant";
  CubinImage::Section loaded{.bytes = section.bytes, .size = section.header.sh_size};
  if (section.name.starts_with(".text.")) {
    loaded.kind = CubinImage::Section::kCode;
  } else if (section.name.starts_with(".nv.global")) {
    loaded.kind = CubinImage::Section::kGlobal;
  } else if (section.name.starts_with(".nv.shared.")) {
    loaded.kind = CubinImage::Section::kShared;
    loaded.owner = section.header.sh_info;
  } else if (section.name.starts_with(kConstant)) {
    const std::vector<std::string> words = Split(section.name.substr(kConstant.size()), '.');
    loaded.kind = CubinImage::Section::kConstant;
    loaded.bank = static_cast<int>(ParseUnsigned(words[0]).value_or(-1));
    if (words.size() > 1) loaded.owner = section.header.sh_info;
  }
  return loaded;
}

// Of an .nv.info section, those that have more than a number.
void ForEachAttribute(std::string_view info,
                      const std::function<void(int attribute, std::string_view value)>& take) {
  constexpr int kSized = 4;
  for (size_t at = 0; at + 4 <= info.size(); at += 4) {
    if (info[at] != kSized) continue;
    const auto size = ValueAt<uint16_t>(info, at + 2);
    take(ValueAt<uint8_t>(info, at + 1), Part(info, at + 4, size));
    at += size;
  }
}

void AddAttribute(int attribute, std::string_view value, CubinImage::Kernel& kernel) {
  if (attribute == kParameterBank) kernel.first_parameter = ValueAt<uint16_t>(value, 4);
  if (attribute == kBlocksPerCluster) kernel.cluster = ValueAt<ir::Dim3>(value, 0);
  if (attribute != kParameterInfo && attribute != kLargeParameterInfo) return;
  const size_t number = ValueAt<uint16_t>(value, 4);
  if (kernel.parameters.size() <= number) kernel.parameters.resize(number + 1);
  kernel.parameters[number] = {ValueAt<uint16_t>(value, 6), attribute == kParameterInfo
                                                                ? ValueAt<uint32_t>(value, 8) >> 18
                                                                : ValueAt<uint16_t>(value, 8)};
}

}  // namespace

absl::StatusOr<CubinImage> ReadImage(std::string_view cubin) {
  const ElfFile elf(cubin);
  const auto header = ValueAt<Elf64_Ehdr>(cubin, 0);
  if (elf.symbol_count() == 0 || header.e_machine != EM_CUDA) return BadInput("it is no cubin");
  CubinImage image{static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8)) &
                   0xff};
  for (const ElfFile::Section& section : elf.sections()) {
    const CubinImage::Section& loaded = image.sections.emplace_back(SectionOf(section));
    if (loaded.kind != CubinImage::Section::kUnused && section.header.sh_type != SHT_NOBITS &&
        loaded.bytes.size() != loaded.size)
      return BadInput("the cubin ends within its section ", Quoted(section.name));
  }
  const std::string_view names = elf.Named(".strtab").bytes;
  std::map<size_t, CubinImage::Kernel> kernels;  // By their code.
  for (size_t number = 0; number < elf.symbol_count(); ++number) {
    const GElf_Sym symbol = elf.Symbol(number);
    const size_t section = symbol.st_shndx < image.sections.size() ? symbol.st_shndx : 0;
    const std::string_view name = StringAt(names, symbol.st_name);
    image.symbols.push_back({name, section, symbol.st_value, symbol.st_size});
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & kEntryPoint) != 0)
      kernels[section] = {name, section};
  }
  for (const ElfFile::Section& section : elf.sections()) {
    const size_t subject = section.header.sh_info;
    if (section.name.starts_with(".nv.info.") && kernels.contains(subject)) {
      ForEachAttribute(section.bytes, [&](int attribute, std::string_view value) {
        AddAttribute(attribute, value, kernels[subject]);
      });
    }
    if (!section.name.starts_with(".rel") || subject >= image.sections.size() ||
        image.sections[subject].kind == CubinImage::Section::kUnused)
      continue;
    for (const auto& [at, info, addend] : ElfFile::Relocations(section)) {
      if (GELF_R_SYM(info) >= image.symbols.size() || at >= image.sections[subject].size)
        return BadInput("the cubin has a damaged section ", Quoted(section.name));
      image.sections[subject].relocations.push_back(
          {KindOfRelocation(GELF_R_TYPE(info)), at, GELF_R_SYM(info), addend});
    }
  }
  ForEachAttribute(elf.Named(".nv.info").bytes, [&](int attribute, std::string_view value) {
    const auto symbol = ValueAt<uint32_t>(value, 0);
    if (symbol >= image.symbols.size()) return;
    const auto kernel = kernels.find(image.symbols[symbol].section);
    if (kernel == kernels.end() || kernel->second.name != image.symbols[symbol].name) return;
    if (attribute == kRegisterCount) kernel->second.registers = ValueAt<uint32_t>(value, 4);
    if (attribute == kFrameSize) kernel->second.frame_bytes = ValueAt<uint32_t>(value, 4);
    if (attribute == kMinStackSize) kernel->second.stack_bytes = ValueAt<uint32_t>(value, 4);
  });
  for (auto& [section, kernel] : kernels) image.kernels.push_back(std::move(kernel));
  return image;
}

}  // namespace warpsmith::runtime
