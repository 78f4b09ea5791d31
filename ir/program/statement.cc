#include "ir/program/statement.h"

#include <algorithm>

#include "ir/ops/op_table.h"

namespace warpsmith::ir {
namespace {

// Each view is written once, for a statement that may be changed. None of them changes it.
Statement& Mutable(const Statement* statement) { return const_cast<Statement&>(*statement); }

template <typename... Functions>
struct Overloads : Functions... {
  using Functions::operator()...;
};

// The result of the function that takes this kind of statement, or nothing if none does.
template <typename Result, typename... Functions>
Result ViewOf(Statement& statement, Functions... functions) {
  const auto view = [&]([[maybe_unused]] auto& one) -> Result {
    if constexpr (std::is_invocable_v<Overloads<Functions...>, decltype(one)>)
      return Overloads<Functions...>{functions...}(one);
    return {};
  };
  return std::visit(view, statement.action);
}

std::span<Operand> IfThere(std::optional<Operand>& operand) {
  return operand ? std::span(&*operand, 1) : std::span<Operand>();
}

int* NumberIn(Space space, MemoryAddress& address) {
  return address.space == space ? &address.number : nullptr;
}

}  // namespace

ApplyStmt ApplyStmt::At(int step) const {
  ApplyStmt one{{}, op, ElementOf(target, shape, step), sources};
  for (Operand& source : one.sources) source = ElementOf(source, shape, step);
  return one;
}

ApplyStmt MoveOf(Type type, Operand target, Operand source, std::vector<int> shape) {
  return {std::move(shape), &OpTable::Get().Move(type), std::move(target), {std::move(source)}};
}

Operand* Statement::target() {
  auto* found = ViewOf<Operand*>(
      *this, [](ApplyStmt& apply) { return &apply.target; },
      [](RecastStmt& recast) { return &recast.target; },
      [](LoadStmt& load) { return &load.registers; },
      [](LoopStmt& loop) { return IfThere(loop.counter).data(); },
      [](CollectiveStmt& collective) { return &collective.target; },
      [](InstructionStmt& instruction) { return &instruction.target; });
  return found == nullptr || found->is_constant() ? nullptr : found;
}

std::span<Operand> Statement::sources() {
  return ViewOf<std::span<Operand>>(
      *this, [](ApplyStmt& apply) { return std::span(apply.sources); },
      [](RecastStmt& recast) { return std::span(&recast.source, 1); },
      [](StoreStmt& store) { return std::span(&store.registers, 1); },
      [](LoopStmt& loop) { return IfThere(loop.until); },
      [](AtomicStmt& atomic) { return std::span(&atomic.value, 1); },
      [](CollectiveStmt& collective) { return std::span(collective.sources); },
      [](InstructionStmt& instruction) { return std::span(instruction.sources); });
}

std::span<Block> Statement::blocks() {
  return ViewOf<std::span<Block>>(
      *this, [](IfStmt& branch) { return std::span(branch.arms); },
      [](SwitchStmt& branch) { return std::span(branch.cases); },
      [](LoopStmt& loop) { return std::span(&loop.body, 1); },
      [](TileLoadStmt& load) {
        return load.pipeline ? std::span(&load.pipeline->body, 1) : std::span<Block>();
      },
      [](CallStmt& call) { return std::span(&call.body, 1); });
}

Guard* Statement::condition() {
  if (auto* branch = As<IfStmt>()) return &branch->condition;
  return guard ? &*guard : nullptr;
}

MemoryAddress* Statement::address() {
  return ViewOf<MemoryAddress*>(
      *this, [](AccessStmt& access) { return &access.address; },
      [](AtomicStmt& atomic) { return &atomic.address; });
}

int* Statement::tile() {
  return ViewOf<int*>(
      *this, [](AccessStmt& access) { return NumberIn(Space::kTile, access.address); },
      [](AtomicStmt& atomic) { return NumberIn(Space::kTile, atomic.address); },
      [](TileLoadStmt& load) { return &load.tile; },
      [](TmaStoreStmt& store) { return &store.tile; },
      [](CollectiveStmt& one) { return one.collective->uses_tile() ? &one.tile : nullptr; });
}

int* Statement::tensor() {
  if (MemoryAddress* place = address()) return NumberIn(Space::kTensor, *place);
  return ViewOf<int*>(*this, [](CopyStmt& copy) { return &copy.tensor; });
}

const Operand* Statement::target() const { return Mutable(this).target(); }
std::span<const Operand> Statement::sources() const { return Mutable(this).sources(); }
std::span<const Block> Statement::blocks() const { return Mutable(this).blocks(); }
const Guard* Statement::condition() const { return Mutable(this).condition(); }
const MemoryAddress* Statement::address() const { return Mutable(this).address(); }
const int* Statement::tile() const { return Mutable(this).tile(); }
const int* Statement::tensor() const { return Mutable(this).tensor(); }

const std::vector<int>& Statement::shape() const {
  static const std::vector<int> scalar;
  if (const auto* apply = As<ApplyStmt>()) return apply->shape;
  if (const auto* recast = As<RecastStmt>()) return recast->shape;
  const auto* access = As<AccessStmt>();
  return access != nullptr ? access->shape : scalar;
}

const Op* Statement::op() const {
  const auto* apply = As<ApplyStmt>();
  return apply != nullptr ? apply->op : nullptr;
}

const Pipeline* Statement::pipeline() const {
  const auto* load = As<TileLoadStmt>();
  return load != nullptr && load->pipeline ? &*load->pipeline : nullptr;
}

const Index* Statement::repeats() const {
  if (const auto* loop = As<LoopStmt>()) return &loop->trips;
  return pipeline() != nullptr ? &pipeline()->passes : nullptr;
}

Reduction Statement::reduction() const {
  if (const auto* atomic = As<AtomicStmt>()) return atomic->reduction;
  const auto* store = As<TmaStoreStmt>();
  return store != nullptr ? store->reduction : Reduction::kNone;
}

std::vector<std::string_view> OptionsOf(const Statement& statement) {
  std::vector<std::string_view> words;
  ForEachOption(statement, [&](std::string_view word, bool is_set) {
    if (is_set) words.push_back(word);
  });
  return words;
}

int LoopsLeft(const Statement& statement) {
  if (const auto* jump = statement.As<JumpStmt>()) return jump->outer ? 2 : 1;
  int loops = 0;
  for (const Block& block : statement.blocks()) loops = std::max(loops, LoopsLeft(block));
  return statement.Is<LoopStmt>() ? std::max(loops - 1, 0) : loops;
}

int LoopsLeft(const Block& block) {
  int loops = 0;
  for (const Statement& statement : block) loops = std::max(loops, LoopsLeft(statement));
  return loops;
}

std::span<const Statement> BeforeSideEntry(const LoopStmt& loop) {
  const Block& body = loop.body;
  // Threads that work together must meet at one instruction, and not at two copies of it.
  if (!loop.side_entry || Any<InstructionStmt>(body)) return {};
  size_t count = 0;
  // Each call that is printed defines its function.
  while (2 * count < body.size() && LoopsLeft(body[count]) == 0 && !Any<CallStmt>({body[count]}))
    ++count;
  return std::span(body).first(count);
}

}  // namespace warpsmith::ir
