// The flags of the commands that set a machine up.

#include "fuzz/cli/flags/cli.h"

namespace warpsmith::fuzz {

void Cli::AddDoctor() {
  AddToolsetOptions(Add("doctor", "Check the toolchain and the GPU",
                        "doctor --toolchain /usr/local/cuda",
                        [this] { return DoctorCommand(toolset_, json_); }));
}

void Cli::AddToolchain() {
  CLI::App* group =
      AddGroup("toolchain", "List and fetch NVIDIA's compilers", "toolchain add 12.9");
  Add(
      "list", "List the toolchains that are installed", "toolchain list",
      [this] { return ListToolchainsCommand(toolset_, json_); }, group)
      ->add_flag("--json", json_, "Print JSON");
  CLI::App* add = Add(
      "add", "Fetch NVIDIA's packages into the user cache", "toolchain add 12.9",
      [this] { return AddToolchainCommand(version_, fetcher_, json_); }, group);
  add->add_option("VERSION", version_,
                  "As 12.9, 13.2.51, newest, cute-4.6.2, cute-4.6.2-cu13 or cute-newest")
      ->required();
  add->add_option("--with", fetcher_, "auto tries pip, and then micromamba")
      ->check(CLI::IsMember({"auto", "pip", "micromamba"}))
      ->capture_default_str();
  add->add_flag("--json", json_, "Print JSON");
}

}  // namespace warpsmith::fuzz
