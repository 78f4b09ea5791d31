// The part of the verifier that looks past one thread: tiles, tensors, copies and collectives.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "ir/program/sharing.h"

namespace warpsmith::ir {

class SharingVerifier {
 public:
  SharingVerifier(const Program& program, const Arch& arch)
      : program_(program), arch_(arch), tensor_used_(program.tensors.size()) {}

  absl::Status CheckDeclarations() const;
  // Call for each statement in program order, before any check that looks at its tile or tensor.
  absl::Status CheckStatement(const Statement& statement, Company company);
  // Call once the statement and all in it are known to be sound.
  absl::Status CheckRaces(const Statement& statement, Company company);

 private:
  absl::Status CheckTensor(const Tensor& tensor) const;
  absl::Status CheckOptions(const Statement& statement) const;
  absl::Status CheckSliceOwner(const MemoryAddress& address, bool is_store) const;
  absl::Status CheckCollective(const CollectiveStmt& statement, Company company) const;
  absl::Status CheckCopy(const Statement& statement, const CopyStmt& copy) const;
  absl::Status CheckCoordinates(const Statement& statement, const CopyStmt& copy) const;

  const Program& program_;
  const Arch& arch_;
  std::vector<bool> tensor_used_;
  std::vector<TileUse> since_barrier_;  // Since the last place where one could stand.
};

}  // namespace warpsmith::ir
