#include "runtime/cubin/fatbin.h"

#include <fstream>

#include "runtime/cubin/elf_file.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// A magic number, version 1 and a header of 16 bytes. The size of the rest follows.
constexpr std::string_view kFatbinStart("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr size_t kHeaderBytes = 16;
constexpr size_t kSearchedBytes = 1 << 20;
constexpr uint64_t kMostFatbinBytes = uint64_t{1} << 30;

std::string BytesAt(std::ifstream& file, uint64_t at, size_t size) {
  std::string bytes(size, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(at))
      .read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(file.gcount());
  return bytes;
}

absl::Status Unpack(const Path& cuobjdump, std::string_view bytes,
                    const std::function<absl::Status(const Fatbin&)>& visit) {
  constexpr int kMostSeconds = 600;
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "code", bytes));
  for (const char* option : {"-xptx", "-xelf"}) {
    if (bytes.starts_with(ELFMAG) && option[2] == 'p') continue;
    ASSIGN_OR_RETURN(const ProcessResult result,
                     RunProcess({.command = {cuobjdump, option, "all", "code"},
                                 .folder = folder.path(),
                                 .cpu_seconds = kMostSeconds}));
    if (result.exit_code != 0 || result.signal != 0)
      return absl::FailedPreconditionError("cuobjdump cannot read it: " + Quoted(result.output));
  }
  Fatbin fatbin;
  // As code.1.sm_90a.cubin, or with the name of the source in front.
  for (const Path& file : EntriesOf(folder.path())) {
    if (file.extension() == ".ptx") fatbin.ptx.push_back(file);
    if (file.extension() == ".cubin" && file.stem().has_extension())
      fatbin.cubins.push_back({file, file.stem().extension().string().substr(1)});
  }
  return visit(fatbin);
}

}  // namespace

bool IsBinary(const Path& path) {
  if (!IsFile(path)) return false;
  std::ifstream file(path, std::ios::binary);
  const std::string start = BytesAt(file, 0, kFatbinStart.size());
  return start.starts_with(ELFMAG) || start == "!<arch>\n" || start == kFatbinStart;
}

// cuobjdump lists all the code of a binary in one row, and does not say which PTX and which cubins
// are of one compile. So the fatbins are cut out here, and it gets each by itself.
absl::Status ForEachFatbin(const Path& binary,
                           const std::function<absl::StatusOr<Path>()>& find_cuobjdump,
                           const std::function<absl::Status(const Fatbin&)>& visit) {
  std::ifstream file(binary, std::ios::binary);
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(binary, error);
  if (!file || error) return SystemError("read it");
  const auto unpack = [&](uint64_t at, uint64_t bytes) -> absl::Status {
    if (bytes > kMostFatbinBytes)
      return absl::FailedPreconditionError("it has a fatbin of over 1 GiB");
    ASSIGN_OR_RETURN(const Path cuobjdump, find_cuobjdump());
    return Unpack(cuobjdump, BytesAt(file, at, bytes), visit);
  };
  const std::string header = BytesAt(file, 0, sizeof(Elf64_Ehdr));
  if (header.starts_with(ELFMAG) && ValueAt<Elf64_Ehdr>(header, 0).e_machine == EM_CUDA)
    return unpack(0, size);
  for (uint64_t at = 0; at + kHeaderBytes <= size;) {
    const std::string chunk = BytesAt(file, at, kSearchedBytes + kFatbinStart.size());
    const size_t found = chunk.find(kFatbinStart);
    at += std::min(found, kSearchedBytes);
    if (found > kSearchedBytes) continue;
    const std::string start = BytesAt(file, at, kHeaderBytes + 4);
    const auto rest = ValueAt<uint64_t>(start, kFatbinStart.size());
    // The CUDA runtime's own code has those bytes too. An entry starts with its kind and version
    // 0x101.
    const bool is_fatbin = rest > 0 && ValueAt<uint16_t>(start, kHeaderBytes + 2) == 0x101;
    if (is_fatbin && rest > size - at - kHeaderBytes)
      return absl::FailedPreconditionError("it is cut short in the middle of its GPU code");
    if (is_fatbin) RETURN_IF_ERROR(unpack(at, kHeaderBytes + rest));
    at += is_fatbin ? kHeaderBytes + rest : 1;
  }
  return absl::OkStatus();
}

int VirtualTargetOf(std::string_view cubin) {
  constexpr size_t kInNote = 26;
  const auto header = ValueAt<Elf64_Ehdr>(cubin, 0);
  if (header.e_ident[EI_ABIVERSION] < 8) return static_cast<int>((header.e_flags >> 16) & 0xff);
  return ValueAt<uint16_t>(ElfFile(cubin).Named(".note.nv.cuinfo").bytes, kInNote);
}

bool IsRelocatable(std::string_view cubin) {
  return ValueAt<Elf64_Ehdr>(cubin, 0).e_type == ET_REL;
}

}  // namespace warpsmith::runtime
