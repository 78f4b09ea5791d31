#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "runtime/compile/workers.h"
#include "support/files.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// Empty outside the code of a file, and in the C library, which every bug would share.
std::string PlaceOf(pid_t pid, uint64_t address) {
  std::ifstream maps(Cat("/proc/", pid, "/maps"));
  std::map<std::string, uint64_t> bases;
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    uint64_t start = 0;
    uint64_t end = 0;
    char dash = 0;
    std::string rights;
    fields >> std::hex >> start >> dash >> end >> rights;
    const std::string file = line.substr(std::min(line.rfind('/') + 1, line.size()));
    const uint64_t base = bases.try_emplace(file, start).first->second;
    if (address < start || address >= end) continue;
    const bool is_own_code =
        Contains(rights, "x") && Contains(line, "/") && !file.starts_with("libc.so");
    return is_own_code ? Cat(file, "+0x", absl::Hex(address - base)) : "";
  }
  return "";
}

uint64_t ProgramCounterOf(pid_t pid) {
  user_regs_struct registers{};
  iovec into{&registers, sizeof registers};
  ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &into);
#ifdef __aarch64__
  return registers.pc;
#else
  return registers.rip;
#endif
}

}  // namespace

absl::StatusOr<bool> RunTraceWorker(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return BadInput("trace-worker takes a command");
  std::vector<std::string> words = arguments;
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  const pid_t pid = fork();
  if (pid < 0) return SystemError("fork");
  if (pid == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) execvp(argv[0], argv.data());
    _exit(kWorkerBroken);
  }
  int status = 0;
  while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
    const int signal = WSTOPSIG(status);
    siginfo_t cause{};
    ptrace(PTRACE_GETSIGINFO, pid, nullptr, &cause);
    // A signal that was sent says nothing of where the program went wrong.
    if (cause.si_code > 0 && IsOneOf(signal, {SIGSEGV, SIGBUS, SIGILL, SIGFPE})) {
      std::cout << '\n' << kFaultMark << PlaceOf(pid, ProgramCounterOf(pid)) << '\n';
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
      return false;
    }
    ptrace(PTRACE_CONT, pid, nullptr, static_cast<intptr_t>(signal == SIGTRAP ? 0 : signal));
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace warpsmith::runtime
