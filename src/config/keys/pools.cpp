#include "base/text.hpp"
#include "config/keys/keys.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

constexpr int most_pool_threads = 256;

Value declare_optional_count(std::optional<int>& count, int most) {
  Value value = as::custom(Value::Kind::integer, count, [most](const Field& field) { return field.integer(1, most); });
  value.least = 1;
  value.most = most;
  return value;
}

Value declare_keep_alive(std::optional<Duration>& time) {
  Value value = as::custom(Value::Kind::duration, time, [](const Field& field) { return field.duration(0s, 1h); });
  value.most = to_seconds(1h);
  return value;
}

Value declare_pool(Pool& pool) {
  constexpr std::string_view usual = "the pool's own";
  Value keys = as::map({
      {"core_threads", declare_optional_count(pool.core_threads, most_pool_threads).otherwise(usual),
       "This many threads always run."},
      {"max_threads", declare_optional_count(pool.max_threads, most_pool_threads).otherwise(usual),
       "The pool grows to this many while that helps."},
      {"queue_size", declare_optional_count(pool.queue_size, 100'000).otherwise(usual), "This many jobs may wait."},
      {"keep_alive", declare_keep_alive(pool.keep_alive).otherwise("`5s`"),
       "A thread past the core ones ends when it has been idle this long."},
      {"reject", as::choice(pool.reject, {"refuse", "drop_oldest", "drop_lower"}),
       "A full queue refuses the new job, or drops the oldest that is no more important, or one that is less "
       "important."},
  });
  return std::move(keys).then([&pool](const Field& field) {
    if (pool.core_threads && pool.max_threads && *pool.core_threads > *pool.max_threads) {
      field.refuse("core_threads is more than max_threads");
    }
  });
}

}  // namespace

Value declare_pools(Pools& pools) {
  constexpr std::size_t most_entries = 16;
  Pool each;
  return as::named(most_entries, declare_pool(each), [&pools](const Field& field) {
    const std::string name = field.rename(to_lower(field.name()));
    if (!is_among(name, {"speech", "database", "disk"}))
      field.refuse("the pools that can be set are speech, database and disk");
    if (pools.contains(name)) field.refuse("is there twice; the names of pools are the same in any case");
    declare_pool(pools[name]).read(field);
  });
}

}  // namespace watchword::config
