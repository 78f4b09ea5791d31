#include "runtime/cubin/sass.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/bits.h"

namespace warpsmith::runtime {
namespace {

// A letter for each field that an opcode uses; a capital says that it names a uniform register.
//   d        the result                  p, q     predicates that it writes
//   a, c     sources                     r, s, t  predicates that it reads
//   b        a source in some forms      m        the same field, in all forms
//   w        the result is a pair        l        its size is that of a load
//   x        its size is not known, so the registers after it are taken to hold no one's result
struct SassRow {
  uint16_t opcode;
  std::string_view name;
  std::string_view fields;
};

// clang-format off
constexpr auto kSassRows = std::to_array<SassRow>({
    {0x002, "MOV", "db"}, {0x003, "P2R", "d"}, {0x005, "CS2R", "dw"}, {0x006, "VOTE", "dpr"},
    {0x007, "SEL", "dabr"}, {0x008, "FSEL", "dabr"}, {0x009, "FMNMX", "dabr"},
    {0x00a, "FSET", "dabr"}, {0x00b, "FSETP", "abpqr"}, {0x00c, "ISETP", "abpqrt"},
    {0x00f, "VIMNMX3", "dabc"}, {0x010, "IADD3", "dabcpqrs"}, {0x011, "LEA", "dabcpr"},
    {0x012, "LOP3", "dabcpr"}, {0x013, "IABS", "db"}, {0x014, "VABSDIFF", "dabc"},
    {0x016, "PRMT", "dabc"}, {0x017, "IMNMX", "dabr"}, {0x019, "SHF", "dabc"},
    {0x01a, "SGXT", "dab"}, {0x01b, "BMSK", "dab"}, {0x01c, "PLOP3", "prst"},
    {0x01f, "PLOP3", "abcp"}, {0x020, "FMUL", "dab"}, {0x021, "FADD", "dab"},
    {0x023, "FFMA", "dabc"}, {0x024, "IMAD", "dabcr"}, {0x025, "IMAD", "dabcprw"},
    {0x026, "IDP", "dabc"}, {0x027, "IMAD", "dabcp"}, {0x028, "DMUL", "dabw"},
    {0x029, "DADD", "dacw"}, {0x02a, "DSETP", "abpqr"}, {0x02b, "DFMA", "dabcw"},
    {0x02f, "ELECT", "Dp"}, {0x030, "HADD2", "dab"}, {0x031, "HFMA2", "dabc"},
    {0x032, "HMUL2", "dab"}, {0x033, "HSET2", "dab"}, {0x034, "HSETP2", "abpqr"},
    {0x035, "HFMA2", "dab"}, {0x036, "VIADD", "dab"}, {0x037, "IMMA", "dabcx"},
    {0x038, "I2I", "db"}, {0x039, "I2IP", "dabc"}, {0x03a, "MOVM", "da"}, {0x03b, "LDSM", "dax"},
    {0x03c, "HMMA", "dabcx"}, {0x03e, "F2FP", "db"}, {0x03f, "DMMA", "dabcx"},
    {0x040, "HMNMX2", "dabr"}, {0x043, "F2IP", "db"}, {0x044, "STSM", "am"}, {0x045, "I2FP", "db"},
    {0x046, "VIADDMNMX", "dabc"}, {0x047, "VHMNMX", "dabc"}, {0x048, "VIMNMX", "dab"},
    {0x04a, "UVIMNMX", "DA"}, {0x054, "UFADD", "DA"}, {0x05a, "UI2F", "DB"}, {0x05b, "UF2F", "DB"},
    {0x05c, "UF2I", "DB"}, {0x05e, "UI2FP", "DB"}, {0x076, "FMNMX3", "dabc"},
    {0x07a, "QMMA", "dabcx"}, {0x082, "UMOV", "DB"}, {0x086, "VOTEU", "DPr"},
    {0x087, "USEL", "DABR"}, {0x08c, "UISETP", "ABPR"}, {0x090, "UIADD3", "DABCPR"},
    {0x091, "ULEA", "DAB"}, {0x092, "ULOP3", "DABCP"}, {0x096, "UPRMT", "DABC"},
    {0x097, "UIADD3", "DABw"}, {0x099, "USHF", "DABC"}, {0x09a, "USGXT", "DAB"},
    {0x09c, "UPLOP3", "PR"}, {0x09f, "UPLOP3", "ABCP"}, {0x0a4, "UIMAD", "DABC"},
    {0x0a5, "UIMAD", "DABCw"}, {0x0a6, "UIMAD", "DABC"}, {0x0b9, "ULDC", "Dl"},
    {0x0ba, "UF2FP", "DB"}, {0x0bb, "ULDC", "DAl"}, {0x0bd, "UFLO", "DB"}, {0x0be, "UBREV", "DB"},
    {0x0bf, "UPOPC", "DB"}, {0x0ca, "R2UR", "Da"}, {0x0cb, "CS2UR", "Dw"}, {0x0cc, "CREDUX", "Da"},
    {0x100, "FLO", "db"}, {0x101, "BREV", "db"}, {0x102, "FCHK", "abp"}, {0x104, "F2F", "db"},
    {0x105, "F2I", "db"}, {0x106, "I2F", "db"}, {0x107, "FRND", "db"}, {0x108, "MUFU", "db"},
    {0x109, "POPC", "db"}, {0x110, "F2F", "dbx"}, {0x111, "F2I", "dbx"}, {0x112, "I2F", "dbx"},
    {0x113, "FRND", "dbw"}, {0x118, "NOP", ""}, {0x119, "S2R", "d"}, {0x11a, "DEPBAR", ""},
    {0x11b, "ENDCOLLECTIVE", ""}, {0x11c, "B2R", "dp"}, {0x11d, "BAR", ""}, {0x141, "BSYNC", ""},
    {0x142, "BREAK", "r"}, {0x143, "CALL", "a"}, {0x144, "CALL", ""}, {0x145, "BSSY", ""},
    {0x146, "YIELD", ""}, {0x147, "BRA", "r"}, {0x148, "WARPSYNC", ""}, {0x149, "BRX", "a"},
    {0x14d, "EXIT", "r"}, {0x14e, "LEPC", "dw"}, {0x150, "RET", "a"}, {0x158, "BRXU", "A"},
    {0x15c, "BPT", ""}, {0x15d, "NANOSLEEP", ""}, {0x180, "LD", "dal"}, {0x181, "LDG", "dal"},
    {0x182, "LDC", "dal"}, {0x183, "LDL", "dal"}, {0x184, "LDS", "dal"}, {0x185, "ST", "a"},
    {0x186, "STG", "am"}, {0x187, "STL", "am"}, {0x188, "STS", "am"}, {0x189, "SHFL", "dap"},
    {0x18a, "ATOM", "damx"}, {0x18c, "ATOMS", "damx"}, {0x18d, "ATOMS", "damcx"},
    {0x18e, "RED", "am"}, {0x18f, "CCTL", ""}, {0x192, "MEMBAR", ""}, {0x1a1, "MATCH", "dap"},
    {0x1a7, "SYNCS", "dapx"}, {0x1a8, "ATOMG", "damx"}, {0x1aa, "QSPC", "ap"},
    {0x1ab, "ERRBAR", ""}, {0x1ac, "LDCU", "DAl"}, {0x1ae, "LDGSTS", "ar"},
    {0x1af, "LDGDEPBAR", ""}, {0x1b0, "ARRIVES", ""}, {0x1b2, "SYNCS", "AM"},
    {0x1b4, "UTMALDG", "AM"}, {0x1b5, "UTMASTG", "AM"}, {0x1b6, "UTMAREDG", "AM"},
    {0x1b7, "UTMACMDFLUSH", ""}, {0x1b8, "UTMAPF", "AM"}, {0x1b9, "UTMACCTL", "A"},
    {0x1ba, "UBLKCP", "AMC"}, {0x1bb, "UBLKRED", "AMC"}, {0x1bc, "UBLKPF", "AC"},
    {0x1c2, "R2UR", "Da"}, {0x1c3, "S2UR", "D"}, {0x1c4, "REDUX", "Da"}, {0x1c5, "WARPGROUP", ""},
    {0x1c6, "FENCE", ""}, {0x1c7, "UCGABAR", ""}, {0x1f0, "HGMMA", "dcx"}, {0x1f1, "IGMMA", "dcx"},
    {0x1f3, "QGMMA", "dcx"},
});
// clang-format on

constexpr auto kSassByOpcode = [] {
  std::array<SassRow, 512> rows{};
  for (const SassRow& row : kSassRows) rows[row.opcode] = row;
  return rows;
}();

class SassDecoder {
 public:
  SassInstruction Next(const char* bytes) {
    std::memcpy(words_.data(), bytes, sizeof words_);
    SassInstruction decoded{static_cast<uint16_t>(Field(0, 9)), static_cast<uint8_t>(Field(9, 3))};
    const SassRow& row = kSassByOpcode[decoded.opcode];
    const auto read = [&](uint16_t producer) {
      if (producer != 0) decoded.producers.push_back(producer);
    };
    read(Predicate(row.name.starts_with('U'), 12));
    for (const char field : row.fields) {
      const bool uniform = field < 'a';
      switch (field | 0x20) {
        case 'a': read(Register(uniform, 24)); break;
        case 'b':
          if (decoded.form == 1 || decoded.form >= 6)
            read(Register(uniform || decoded.form >= 6, 32));
          break;
        case 'm': read(Register(uniform, 32)); break;
        case 'c': read(Register(uniform, 64)); break;
        case 'r': read(Predicate(uniform, 87)); break;
        case 's': read(Predicate(uniform, 77)); break;
        case 't': read(Predicate(uniform, 68)); break;
        default: break;
      }
    }
    Write(row.fields, decoded.opcode);
    return decoded;
  }

 private:
  int Field(int first, int bits) const {
    return static_cast<int>((words_[first / 64] >> (first % 64)) & LowMask(bits));
  }
  uint16_t& Register(bool uniform, int field) {
    return registers_[uniform ? 1 : 0][Field(field, 8)];
  }
  uint16_t& Predicate(bool uniform, int field) {
    return predicates_[uniform ? 1 : 0][Field(field, 3)];
  }

  void Write(std::string_view fields, uint16_t opcode) {
    const int first = Field(16, 8);
    uint16_t* result = nullptr;
    for (const char field : fields) {
      const bool uniform = field < 'a';
      switch (field | 0x20) {
        case 'd': *(result = &Register(uniform, 16)) = opcode; break;
        case 'p': Predicate(uniform, 81) = opcode; break;
        case 'q': Predicate(uniform, 84) = opcode; break;
        case 'w': std::fill_n(result, 2, opcode); break;
        case 'l': std::fill_n(result, 1 << std::clamp(Field(73, 3) - 4, 0, 2), opcode); break;
        case 'x': std::fill_n(result + 1, first % 2 == 0 ? 3 - (first % 4) : 0, 0); break;
        default: break;
      }
    }
    // These always read as zero or as true.
    registers_[0][255] = registers_[1][63] = registers_[1][255] = predicates_[0][7] =
        predicates_[1][7] = 0;
  }

  std::array<uint64_t, 2> words_{};
  // The opcode that last wrote each, or 0. The second of each pair is the uniform file.
  std::array<std::array<uint16_t, 260>, 2> registers_{};
  std::array<std::array<uint16_t, 8>, 2> predicates_{};
};

}  // namespace

std::vector<SassInstruction> DecodeSass(std::string_view code) {
  SassDecoder decoder;
  std::vector<SassInstruction> instructions;
  instructions.reserve(code.size() / 16);
  for (; code.size() >= 16; code.remove_prefix(16))
    instructions.push_back(decoder.Next(&code.front()));
  return instructions;
}

std::string_view SassName(uint16_t opcode) { return kSassByOpcode[opcode].name; }

}  // namespace warpsmith::runtime
