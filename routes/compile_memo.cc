#include "routes/compile_memo.h"

namespace warpsmith::routes {

CompileMemo::Result CompileMemo::Get(const std::string& key,
                                     const std::function<Result()>& compile) {
  constexpr size_t kMostBytes = size_t{128} << 20;
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry>& place = entries_[key];
  if (!place) place = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = place;
  lock.unlock();
  std::call_once(entry->once, [&] {
    entry->result = compile();
    lock.lock();
    bytes_ += order_
                  .emplace_back(key, (2 * key.size()) +
                                         (entry->result.ok() ? entry->result->output.size() : 0))
                  .second;
    for (; bytes_ > kMostBytes; order_.pop_front()) {
      bytes_ -= order_.front().second;
      entries_.erase(order_.front().first);
    }
    lock.unlock();
  });
  return entry->result;
}

}  // namespace warpsmith::routes
