// A kernel as Warpsmith generates and reduces it. docs/formats.md describes the text form.
//
// Every variable is a register tensor that starts at zero; a scalar has one element. A statement
// walks its shape in row-major order, finishing each element before the next, so one kind of
// statement gives scalar ops, maps, vector casts and (with a target stride of 0) reductions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/launch/launch.h"
#include "ir/numeric/reduction.h"
#include "ir/ops/collectives.h"
#include "ir/ops/op.h"
#include "ir/target/build.h"

namespace warpsmith {

inline constexpr int kNoVariable = -1;

struct Variable {
  enum Role : uint8_t {
    kRegister,
    kLocal,      // PTX keeps it in local memory; to C++ it is an array like any other.
    kParameter,  // A read-only scalar, the same in all threads.
    kThreadId,   // Within its block.
    kBlockId,
  };

  Type type = Type::kU32;
  int size = 1;
  Role role = kRegister;

  bool writable() const { return role == kRegister || role == kLocal; }
  bool operator==(const Variable&) const = default;
};

// offset + step * (variable % count), with a 32-bit scalar read as unsigned: a run-time number
// that is in range by construction.
struct Index {
  int offset = 0;
  int variable = kNoVariable;
  int count = 1;
  int step = 0;

  bool dynamic() const { return variable != kNoVariable; }
  int highest() const { return offset + (step * (count - 1)); }
  bool operator==(const Index&) const = default;
};

// A strided view of a variable, or a constant. An op may view a variable of another type of the
// same width, which is a bit cast.
struct Operand {
  int variable = kNoVariable;
  Index start = {};
  std::vector<int> strides = {};  // One for each dimension of the statement; none for a broadcast.
  uint64_t constant = 0;

  bool is_constant() const { return variable == kNoVariable; }
  static Operand Constant(uint64_t bits) { return {.constant = bits}; }
  bool operator==(const Operand&) const = default;
};

struct Guard {
  Operand predicate;
  bool negated = false;

  bool operator==(const Guard&) const = default;
};

enum class Space : uint8_t {
  kInput,    // This thread's input record.
  kUniform,  // Thread 0's input record, so that all threads read one address.
  kOutput,   // This thread's output record.
  kTile,     // A thread's slice of a tile in shared memory.
  kTensor,   // A tensor with no map, for atomics.
};

// How a statement goes about its work.
enum class Option : uint8_t {
  kAbsolute,   // `peer` is a thread's number, not a distance.
  kElect,      // elect.sync picks the thread that issues a copy.
  kLate,       // A copy is waited for only when its tile is next used.
  kMulticast,  // The first block of a cluster loads for all.
  kMbarrier,   // An async_load completes on an mbarrier, not in a group.
  kRelease,    // A pipeline's stages are handed back through mbarriers.
  kProducer,   // Likewise, and the last warp only issues the copies: it skips the block.
  kLiteralPolicy,
  kRuntimePolicy,
  kCreatedPolicy,
  kLibrary,    // C++ uses libcu++.
  kNoInline,   // Of a call, as is kExtern.
  kExtern,     // The function is in another unit, if the build links several.
  kOuter,      // A break or continue is for the loop around its own.
  kSideEntry,  // With an odd count, a loop's first pass starts in a copy and jumps into the middle.
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum Kind : uint8_t {
    kApply,   // target = op(sources)
    kRecast,  // target = the bits of sources[0], packed or unpacked
    kLoad,    // target = memory at `index` bytes, read `width` bytes at a time
    kStore,   // memory = sources[0], likewise
    kIf,      // guard ? blocks[0] : blocks[1]
    kSwitch,  // blocks[index]
    kLoop,    // blocks[0], `index` times; target, if any, takes the number of each pass
    kBreak,
    kContinue,
    kExit,
    // All threads take part in a copy. A load with a block is a pipeline: it loads `index` boxes in
    // turn, and runs the block on each.
    kTmaLoad,   // tile = the box of `tensor` at `coordinates`
    kTmaStore,  // the reverse, or with `reduction`, combined with what is there
    kTmaPrefetch,
    kAsyncLoad,    // each thread's slice = its part of the box, `width` bytes at a time
    kAtomic,       // memory = reduction(memory, sources[0])
    kCall,         // blocks[0], as a device function that is passed the variables it uses
    kCollective,   // target = collective(sources)
    kInstruction,  // target = instruction(sources); only in a lowered program
  };

  Kind kind = kApply;
  std::optional<Guard> guard = {};
  std::vector<int> shape = {};
  const Op* op = nullptr;
  Operand target = {};
  std::vector<Operand> sources = {};
  Index index = {};
  std::vector<Block> blocks = {};
  Space space = Space::kInput;
  int width = 0;
  int tile = 0;
  int tensor = 0;
  std::vector<Index> coordinates = {};
  // Whose slice it is: the thread so many further on, in the block so many further on in the
  // cluster.
  Index peer = {};
  Index rank = {};
  std::optional<Index> kept =
      {};  // The bytes of each piece that an async_load reads; zeros follow.
  Reduction reduction = Reduction::kNone;
  const Collective* collective = nullptr;
  uint32_t options = 0;
  // Only in a lowered program, where variables hold the place of a slice in its tile and the rank
  // of another block.
  const Instruction* instruction = nullptr;
  int place_variable = kNoVariable;
  int rank_variable = kNoVariable;
  // Chooses among ways to write the statement that mean the same. 0 is the plainest.
  int style = 0;

  int elements() const;
  bool has_target() const { return !target.is_constant(); }
  bool is_access() const { return kind == kLoad || kind == kStore; }
  bool is_copy() const { return kind >= kTmaLoad && kind <= kAsyncLoad; }
  bool is_control() const { return kind >= kIf && kind <= kLoop; }
  bool is_pipeline() const { return is_copy() && !blocks.empty(); }
  bool uses_tensor() const { return is_copy() || space == Space::kTensor; }
  bool uses_tile() const {
    return space == Space::kTile || (is_copy() && kind != kTmaPrefetch) ||
           (collective != nullptr && collective->uses_tile());
  }
  bool Has(Option option) const { return ((options >> static_cast<int>(option)) & 1) != 0; }
  void Set(Option option) { options |= 1U << static_cast<int>(option); }
  void Clear(Option option) { options &= ~(1U << static_cast<int>(option)); }
  // The registers of a load or store.
  const Operand& accessed() const { return kind == kLoad ? target : sources[0]; }
  bool operator==(const Statement&) const = default;
};

// Shared memory, which starts at zero.
struct Tile {
  int bytes = 0;
  int slice = 0;  // Thread t owns `slice` bytes from t * slice on.

  int swizzle = 0;  // Threads address it through this, as TMA does.
  int stages = 1;   // The boxes that a pipeline has in flight.

  bool operator==(const Tile&) const = default;
};

struct Tensor {
  // Where its descriptor is.
  enum Home : uint8_t {
    kParameter,
    kConstant,
    kGlobal,
    kEdited,    // The kernel makes it from that of `original`.
    kOverride,  // In global memory, beside a parameter that describes other data and goes unused.
    kNoMap,     // A plain buffer of one dimension.
  };

  TensorShape shape;
  Home home = kParameter;
  TensorShape original = {};

  bool operator==(const Tensor&) const = default;
};

struct Program {
  int threads = 1;  // Of one block.
  int blocks = 1;
  int cluster = 1;
  int input_bytes = 16;  // Of one thread's record, as is output_bytes.
  int output_bytes = 16;
  std::vector<Variable> variables;
  std::vector<Tensor> tensors;
  std::vector<Tile> tiles;
  Block body;

  int all_threads() const { return threads * blocks; }
  int AddVariable(Type type, int size = 1, Variable::Role role = Variable::kRegister);
  const Variable& Of(const Operand& operand) const { return variables[operand.variable]; }
  // The bytes that a load or store covers.
  int AccessBytes(const Statement& access) const;
  // How many source elements fill the target of a recast.
  int RecastSources(const Statement& recast) const;
  bool operator==(const Program&) const = default;
};

struct InputSet {
  std::vector<Bytes> records;        // One for each thread of each block.
  std::vector<uint64_t> parameters;  // One for each kParameter variable.
  std::vector<Bytes> tensors;

  bool operator==(const InputSet&) const = default;
};

// All that it takes to replay a test: what a .ws file holds.
struct Case {
  Build build;
  Program program;
  std::vector<InputSet> inputs;
  // Kernels that share the module, for a failure that needs them. They are compiled, never run.
  std::vector<Program> neighbours;
  int position = 0;  // How many neighbours come before `program`.

  bool operator==(const Case&) const = default;
};

// The element of `operand` at the `step`th point of `shape`, leaving out a run-time start.
int ElementAt(const Operand& operand, const std::vector<int>& shape, int step);

// That element as a view of its own.
Operand ElementOf(Operand view, const std::vector<int>& shape, int step);

// The `number`th register of a collective's operand or target.
inline int FragmentElement(const Operand& view, int number) { return ElementAt(view, {1}, number); }

// Visits statements in program order, a nested block after its owner.
template <typename BlockType, typename Visitor>
void ForEachStatement(BlockType& block, const Visitor& visit) {
  for (auto& statement : block) {
    visit(statement);
    for (auto& nested : statement.blocks) ForEachStatement(nested, visit);
  }
}

template <typename Predicate>
bool AnyStatement(const Block& block, const Predicate& holds) {
  bool found = false;
  ForEachStatement(block, [&](const Statement& statement) { found = found || holds(statement); });
  return found;
}

// Visits the operands that a statement reads, not those of its blocks.
template <typename StatementType, typename Visitor>
void ForEachSource(StatementType& statement, const Visitor& visit) {
  for (auto& source : statement.sources) visit(source);
  if (statement.guard) visit(statement.guard->predicate);
}

template <typename StatementType, typename Visitor>
void ForEachIndex(StatementType& statement, const Visitor& visit) {
  ForEachSource(statement, [&](auto& source) { visit(source.start); });
  visit(statement.target.start);
  visit(statement.index);
  for (auto& coordinate : statement.coordinates) visit(coordinate);
  visit(statement.peer);
  visit(statement.rank);
  if (statement.kept) visit(*statement.kept);
}

// Loads, stores and control statements count as one, and a statement over a shape once an element.
int CountOperations(const Program& program);

// With those of its neighbours, each of which counts as one more.
int CountOperations(const Case& test);

}  // namespace warpsmith
