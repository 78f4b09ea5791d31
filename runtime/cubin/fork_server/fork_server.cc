// A library that is preloaded into nvdisasm, so that one start serves many files.
//
// nvdisasm opens its input, spends a quarter of a second building its tables, and then opens the
// input again to read it. From there on this runs it in a forked child, once for each byte that
// comes on standard input. A line that starts with "done" follows the output of each child.

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

// It stands in for fopen.
FILE* OpenInChild(const char* path, const char* mode) asm("fopen");

FILE* OpenInChild(const char* path, const char* mode) {
  static int opened = 0;
  if (std::strcmp(path, "words.bin") == 0 && ++opened == 2) {
    for (pid_t child = 0; (child = fork()) != 0;) {
      int status = -1;
      if (child > 0) waitpid(child, &status, 0);
      dprintf(STDOUT_FILENO, "\ndone %d\n", status);
      if (char next = 0; read(STDIN_FILENO, &next, 1) != 1) _exit(0);
    }
  }
  return reinterpret_cast<decltype(&OpenInChild)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
}
