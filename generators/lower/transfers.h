// The instructions that start one copy, and the thread that issues them.
#pragma once

#include <vector>

#include "generators/lower/code.h"

namespace warpsmith {

class Transfer {
 public:
  // Reads the coordinates, so every thread must get here.
  Transfer(Code& code, const Statement& statement);

  // Runs `write` in the one thread that issues a TMA copy. A language's TMA atom elects that thread
  // itself, so there its whole warp runs it.
  void AsLeader(const Code::Writing& write) const;
  // Within AsLeader, for what only that thread may do.
  void Once(const Code::Writing& write) const;
  // Whether this thread is in that thread's warp.
  Operand InLeadingWarp() const;

  // `tile` is a shared address. The box lies `boxes` advances further on than the coordinates say.
  void Load(const Operand& tile, const Operand& mbarrier, const Operand& boxes) const;
  void Store(const Operand& tile) const;
  void Prefetch() const;
  // With cp.async, by every thread.
  void LoadSlice(const Operand& tile, const Operand& boxes) const;

 private:
  // The global side of a copy, as PTX and libcu++ write it.
  struct Box {
    std::string opcode;  // ".tensor.2d", or nothing for a buffer.
    std::string ptx;
    std::string library;
    std::string size;     // ", 256" for a buffer.
    std::string offsets;  // ", {1, 0}" for an im2col load.
  };
  // ".L2::cache_hint" and ", policy", or nothing.
  struct Policy {
    std::string modifier;
    std::string operand;
  };

  std::vector<Operand> CornerAfter(const Operand& boxes) const;
  Operand BufferAddress(const Operand& boxes) const;
  Box BoxAfter(const Operand& boxes) const;
  Policy MakePolicy() const;
  void AsElected(const Code::Writing& write) const;
  void CopyByAtom(AtomCopy copy, const Operand& boxes) const;

  Code& code_;
  const Statement& statement_;
  const CopyStmt& copy_;
  CopyStyle style_;
  const Tensor& tensor_;
  bool by_atom_;
  int first_thread_ = 0;  // Of the leading warp.
  std::vector<Operand> corner_;
  Operand kept_;
};

}  // namespace warpsmith
