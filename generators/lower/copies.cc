#include "generators/lower/copies.h"

#include "generators/lower/transfers.h"

namespace warpsmith::generators {
namespace {

// The stages that one load statement fills in turn. Fills are counted over the whole kernel, as a
// loop may run the statement again, and the count gives the stage and the parity of its phase.
class Ring {
 public:
  Ring(Code& code, Barriers& barriers, const ir::Statement& statement, bool top_level)
      : code_(code),
        barriers_(barriers),
        statement_(statement),
        load_(*statement.As<ir::TileLoadStmt>()),
        style_{statement.style},
        transfer_(code, statement),
        by_threads_(statement.Is<ir::AsyncLoadStmt>()),
        stages_(load_.pipeline ? code.source().tiles[load_.tile].stages : 1),
        fills_(top_level ? Number(0) : code.Fresh(ir::Type::kU32)) {
    const int threads = code.source().threads;
    if (!by_groups()) full_ = barriers.NewMbarriers(stages_, by_threads_ ? threads : 1);
    if (!hands_back()) return;
    const int consumers = threads - (load_.producer ? ir::kWarpSize : 0);
    empty_ = barriers.NewMbarriers(stages_,
                                   style_.warps_hand_back ? consumers / ir::kWarpSize : consumers);
  }

  int stages() const { return stages_; }
  const Transfer& transfer() const { return transfer_; }
  bool by_groups() const { return by_threads_ && !load_.mbarrier; }
  bool hands_back() const { return load_.release || load_.producer; }

  void Fill(const ir::Operand& pass) const {
    const ir::Operand stage = StageOf(pass);
    const ir::Operand start = load_.pipeline ? Start(stage) : code_.Stage(load_.tile);
    const ir::Operand tile = code_.Add(code_.TileAddress(load_.tile), start);
    const ir::Operand full = by_groups() ? ir::Operand{} : code_.MultiplyAdd(stage, 8, full_);
    if (by_threads_) {
      transfer_.LoadSlice(tile, pass);
      if (by_groups()) return;
      code_.Do({Cat("cp.async.mbarrier.arrive.noinc.shared.b64 [", Ref(full), "]")});
      return;
    }
    transfer_.AsLeader([&] {
      if (hands_back()) {
        // On a fresh mbarrier, the phase of parity 1 counts as complete.
        const ir::Operand parity = code_.Compute("xor.b32", {ParityOf(pass), Number(1)});
        barriers_.AwaitParity(code_.MultiplyAdd(stage, 8, empty_), parity, false);
      }
      IssueAndArrive(tile, full, pass);
    });
  }

  // Also for a pass that had nothing to fill, so that the count of groups stays in step.
  void Commit() const {
    if (by_groups()) code_.Do({"cp.async.commit_group"});
  }

  void Await(const ir::Operand& pass, int newer_groups) const {
    if (by_groups()) {
      code_.Do({newer_groups == 0 && style_.waits_for_all
                    ? "cp.async.wait_all"
                    : Cat("cp.async.wait_group ", newer_groups)});
    } else {
      const ir::Operand full = code_.MultiplyAdd(StageOf(pass), 8, full_);
      barriers_.AwaitParity(full, ParityOf(pass), by_threads_);
    }
    if (by_threads_) barriers_.After(OwnUses(code_.source(), statement_));
  }

  void Show(const ir::Operand& pass) const {
    if (stages_ > 1) code_.Assign(code_.Stage(load_.tile), "mov.u32", {Start(StageOf(pass))});
  }

  void HandBack(const ir::Operand& pass) const {
    const ir::Operand empty = code_.MultiplyAdd(StageOf(pass), 8, empty_);
    if (!style_.warps_hand_back) {
      Arrive(empty);
      return;
    }
    code_.Do({"bar.warp.sync -1", "__syncwarp()"});
    const ir::Operand lane = code_.Remainder(code_.Thread(), ir::kWarpSize);
    code_.Guarded(code_.Compute("setp.eq.u32", {lane, Number(0)}), [&] { Arrive(empty); });
  }

  void Close(const ir::Operand& passes) const {
    if (!fills_.is_constant()) code_.Assign(fills_, "add.u32", {fills_, passes});
    // Waiting shows the box to this block alone.
    if (!by_threads_)
      barriers_.Merge({{{load_.tile, true, ir::Reach::kBlock, true}, ir::Reach::kBlock}});
    // No phase may start before every thread has seen the last one end.
    barriers_.After(std::array{ir::TileUse{load_.tile, false, reach()}});
  }

  ir::Reach reach() const { return load_.multicast ? ir::Reach::kCluster : ir::Reach::kBlock; }

 private:
  ir::Operand Start(const ir::Operand& stage) const {
    return code_.MultiplyAdd(stage, code_.StageBytes(load_.tile), Number(0));
  }
  ir::Operand StageOf(const ir::Operand& pass) const {
    return code_.Remainder(code_.Add(fills_, pass), stages_);
  }
  ir::Operand ParityOf(const ir::Operand& pass) const {
    return code_.Remainder(code_.Quotient(code_.Add(fills_, pass), stages_), 2);
  }

  void Arrive(const ir::Operand& mbarrier) const {
    code_.Do({Cat("mbarrier.arrive.shared::cta.b64 _, [", Ref(mbarrier), "]"), "",
              Cat("(void)", SharedPointer("BlockBarrier", mbarrier), "->arrive()")});
  }

  void IssueAndArrive(const ir::Operand& tile, const ir::Operand& full,
                      const ir::Operand& pass) const {
    const int64_t bytes = code_.source().tensors[load_.tensor].shape.box_bytes();
    const std::string operands = Cat("[", Ref(full), "], ", bytes);
    const InstructionText both{"mbarrier.arrive.expect_tx.shared::cta.b64 _, " + operands, "",
                               Cat("(void)cuda::device::barrier_arrive_tx(*",
                                   SharedPointer("BlockBarrier", full), ", 1, ", bytes, ")")};
    const InstructionText expect{"mbarrier.expect_tx.relaxed.cta.shared::cta.b64 " + operands};
    const ir::CopyStyle::Arrival arrival = style_.arrival;
    if (arrival == ir::CopyStyle::kBothBefore) transfer_.Once([&] { code_.Do(both); });
    if (arrival == ir::CopyStyle::kBytesBefore) transfer_.Once([&] { code_.Do(expect); });
    transfer_.Load(tile, full, pass);
    if (arrival == ir::CopyStyle::kBytesBefore) transfer_.Once([&] { Arrive(full); });
    if (arrival == ir::CopyStyle::kBothAfter) transfer_.Once([&] { code_.Do(both); });
  }

  Code& code_;
  Barriers& barriers_;
  const ir::Statement& statement_;
  const ir::TileLoadStmt& load_;
  ir::CopyStyle style_;
  Transfer transfer_;
  bool by_threads_;
  int stages_;
  ir::Operand fills_;  // Before this run of the statement.
  ir::Operand full_;
  ir::Operand empty_;
};

void LowerPipeline(Code& code, Barriers& barriers, const ir::Statement& load, bool top_level,
                   const Code::Writing& write_block) {
  const ir::Index& count = *load.repeats();
  const Ring ring(code, barriers, load, top_level);
  const ir::Operand passes = code.ValueOf(count);
  const auto consume = [&](const ir::Operand& pass) {
    ring.Await(pass, ring.stages() - 1);
    ring.Show(pass);
    write_block();
    code.Follow(load);
    if (ring.hands_back()) {
      ring.HandBack(pass);
    } else {
      barriers.Sync(ring.reach());
    }
  };
  const auto fill_if_due = [&](const ir::Operand& pass) {
    code.If(code.Compute("setp.lt.u32", {pass, passes}), [&] { ring.Fill(pass); });
    ring.Commit();
  };
  if (load.As<ir::TileLoadStmt>()->producer) {
    code.If(
        ring.transfer().InLeadingWarp(),
        [&] { code.Loop(count, load.style, [&](const ir::Operand& pass) { ring.Fill(pass); }); },
        [&] { code.Loop(count, load.style, consume); });
    ring.Show(code.Add(passes, Number(-1)));
    barriers.Sync(ir::Reach::kBlock);  // The producer has not waited for the last box.
  } else {
    for (int pass = 0; pass < ring.stages() - 1; ++pass) fill_if_due(Number(pass));
    code.Loop(count, load.style, [&](const ir::Operand& pass) {
      fill_if_due(code.Add(pass, Number(ring.stages() - 1)));
      consume(pass);
    });
  }
  ring.Close(passes);
}

}  // namespace

Code::Writing Copies::StartLoad(const ir::Statement& load, bool top_level) {
  const Ring ring(code_, barriers_, load, top_level);
  ring.Fill(Number(0));
  ring.Commit();
  if (ring.by_groups() && top_level) ++async_groups_;
  return [this, ring, groups = async_groups_] {
    ring.Await(Number(0), async_groups_ - groups);
    ring.Close(Number(1));
  };
}

Code::Writing Copies::StartStore(const ir::Statement& store, bool top_level) {
  const Transfer transfer(code_, store);
  const ir::Operand tile = code_.Add(code_.TileAddress(*store.tile()), code_.Stage(*store.tile()));
  transfer.AsLeader([&] {
    transfer.Store(tile);
    code_.Do({"cp.async.bulk.commit_group", "", "cuda::ptx::cp_async_bulk_commit_group()"});
  });
  int& committed = bulk_groups_[store.As<ir::CopyStmt>()->elect ? 1 : 0];
  if (top_level) ++committed;
  // In a loop, the next pass writes the same place, so the tile being read is not enough.
  const bool read = top_level && ir::CopyStyle{store.style}.waits_for_read;
  return [this, transfer, read, &store, &committed, groups = committed] {
    transfer.AsLeader([&] {
      code_.Do({Cat("cp.async.bulk.wait_group", read ? ".read " : " ", committed - groups), "",
                Cat("cuda::ptx::cp_async_bulk_wait_group", read ? "_read" : "",
                    "(cuda::ptx::n32_t<", committed - groups, ">{})")});
    });
    barriers_.After(OwnUses(code_.source(), store));
  };
}

void Copies::Lower(const ir::Statement& copy, bool top_level, const Code::Writing& write_block) {
  if (copy.pipeline() != nullptr) {
    LowerPipeline(code_, barriers_, copy, top_level, write_block);
  } else if (copy.Is<ir::TmaPrefetchStmt>()) {
    const Transfer transfer(code_, copy);
    transfer.AsLeader([&] { transfer.Prefetch(); });
  } else {
    Code::Writing wait =
        copy.Is<ir::TmaStoreStmt>() ? StartStore(copy, top_level) : StartLoad(copy, top_level);
    if (top_level && copy.As<ir::CopyStmt>()->late) {
      in_flight_.push_back({&copy, std::move(wait)});
    } else {
      wait();
    }
  }
}

void Copies::Finish(const std::function<bool(int tile)>& wanted) {
  std::vector<InFlight> left;
  for (InFlight& flying : in_flight_) {
    if (wanted(*flying.copy->tile())) {
      code_.Follow(*flying.copy);
      flying.wait();
    } else {
      left.push_back(std::move(flying));
    }
  }
  in_flight_ = std::move(left);
}

}  // namespace warpsmith::generators
