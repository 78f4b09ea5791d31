// The flags of the commands that answer and check conversions.

#include "fuzz/cli/flags/cli.h"

namespace warpsmith::fuzz {

void Cli::AddEval() {
  Add("eval", "Answer and explain the conversion on each line of standard input",
      "eval <<< 'cvt.rn.satfinite.e4m3x2.f32 0x3f800000 2.0'",
      [this] { return EvalCommand(json_); })
      ->add_flag("--json", json_, "Print a line of JSON for each");
}

void Cli::AddSweep() {
  CLI::App* command = Add("sweep", "Check conversions on every input",
                          "sweep 'cvt.*.e4m3x2.*' --spelling ptx,header",
                          [this] { return SweepCommand(sweep_, toolset_, json_); });
  command->add_option("PATTERN", sweep_.pattern,
                      "Part of a form's name, or a pattern with *, ? and {a,b}; by default all");
  AddRepeatable(command, "--spelling,--spellings", sweep_.spellings,
                "ptx (the default), cuda, header, software, bits, folded, or all")
      ->delimiter(',');
  command->add_option("--out", sweep_.out, "Where findings go, if there are any")
      ->capture_default_str();
  command->add_option("--record", sweep_.record,
                      "Only write a table of the GPU's results to this file");
  command->add_option("--jobs", sweep_.jobs, "By default one for each core")
      ->check(CLI::Range(1, 4096));
  AddToolsetOptions(command);
}

}  // namespace warpsmith::fuzz
