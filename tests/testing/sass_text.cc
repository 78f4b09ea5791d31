#include "tests/testing/sass_text.h"

#include "absl/strings/ascii.h"
#include "oracles/sass_emulator/explore.h"
#include "support/text.h"

namespace warpsmith {

runtime::RunResult RunSass(const std::string& body, uint32_t threads) {
  namespace sass = oracles::sass;
  using Section = runtime::CubinImage::Section;
  constexpr size_t kPrologue = 3;
  constexpr size_t kFirstParameter = 0x210;
  static const sass::Decoder decoder;
  sass::Program program{{.arch = 90, .sections = {{}, {Section::kCode}, {Section::kConstant}}}};
  program.addresses = {0, sass::kFirstInstruction, oracles::RegionAddress(0)};
  program.data = {{}, {}, oracles::KnownCells(Bytes(kFirstParameter + 16))};
  program.functions = {{"k", 0}};
  const std::string all =
      Cat("S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210]; IMAD.WIDE R2, R0, 0x4, R2;", body,
          "; STG.E [R2.64], R4; EXIT");
  for (std::string text : Split(all, ';')) {
    if (const size_t mark = text.find('#'); mark != std::string::npos)
      text = Cat(text.substr(0, mark), "0x",
                 absl::Hex(16 * (kPrologue + std::stoi(text.substr(mark + 1)))));
    absl::StripAsciiWhitespace(&text);
    program.code.push_back(
        std::make_shared<sass::Instruction>(decoder.Decode(text, 16 * program.code.size(), 0)));
  }
  const ir::Launch launch{.kernel = "k",
                          .block = {threads, 1, 1},
                          .shared_bytes = 256,
                          .arguments = {{ir::Argument::kBuffer, Bytes(size_t{4} * threads)}}};
  // It ends at once, so machine code that runs long is endless.
  const char* ptx =
      ".version 8.0\n.target sm_90a\n.address_size 64\n.entry k(.param .u64 out) { ret; }";
  return sass::Explore(program, {"k", 1, kFirstParameter, {{0, 8}}, 37}, launch, ptx);
}

std::vector<uint32_t> WordsOf(const runtime::RunResult& result) {
  std::vector<uint32_t> words;
  for (size_t at = 0; !result.buffers.empty() && at < result.buffers[0].size(); at += 4)
    words.push_back(ReadLittleEndian(std::span(result.buffers[0]).subspan(at, 4)));
  return words;
}

}  // namespace warpsmith
