#include "store/page_position.hpp"

#include <charconv>

#include "store/records.hpp"

namespace watchword::store {

Result<Position> Position::of_page(const std::string& cursor, std::optional<UtcTime> to, int limit) {
  if (limit < 1) return std::unexpected(Error{Fault::invalid, "limit must be at least 1", "limit"});
  const Position first{to_epoch_ms(to.value_or(all_time.to))};
  if (cursor.empty()) return first;
  std::uint64_t time_ms = 0;
  std::int64_t id = 0;
  if (cursor.size() == 32) {
    std::from_chars(cursor.data(), cursor.data() + 16, time_ms, 16);
    std::from_chars(cursor.data() + 16, cursor.data() + 32, id, 16);
  }
  const Position named{static_cast<std::int64_t>(time_ms), id};
  if (id > 0 && named.cursor() == cursor) return std::min(first, named);
  return std::unexpected(Error{Fault::invalid, "cursor must be the \"next\" of an earlier page, unchanged", "cursor"});
}

std::string Position::cursor() const { return formatted("{:016x}{:016x}", static_cast<std::uint64_t>(time_ms), id); }

}  // namespace watchword::store
