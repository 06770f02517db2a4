#include "store/shares.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

constexpr std::string_view share_columns =
    "id, hash, camera, from_ms, to_ms, created_ms, expires_ms, note, maker, account";

std::vector<Share> select_shares(Transaction& sql, const Statement& rest) {
  std::vector<Share> shares;
  for (const Row& row : sql.run(formatted("SELECT {} FROM shares {}", share_columns, rest.sql), rest.parameters)) {
    shares.push_back({row[0].text(),
                      row[1].text(),
                      row[2].text(),
                      {row[3].time(), row[4].time()},
                      row[5].time(),
                      row[6].time(),
                      row[7].text(),
                      row[8].text(),
                      row[9].text()});
  }
  return shares;
}

}  // namespace

Result<> Shares::add(const Share& share) const {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    if (sql.value("SELECT count(*) FROM shares").integer() >= most)
      throw Refused({Fault::conflict, formatted("there may be {} share links at most; revoke some", most)});
    sql.run(formatted("INSERT INTO shares ({}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING",
                      share_columns),
            {share.id, share.hash, share.camera, share.range.from, share.range.to, share.created, share.expires,
             share.note, share.maker, share.account});
  });
}

Result<std::vector<Share>> Shares::all() const {
  return database_.unwatched_engine().run(
      Access::read, [](Transaction& sql) { return select_shares(sql, {"ORDER BY created_ms DESC, id"}); });
}

Result<Share> Shares::find(const std::string& hash) const {
  return database_.engine()
      .run(Access::read, [&](Transaction& sql) { return select_shares(sql, {"WHERE hash = $1", {hash}}); })
      .and_then([](std::vector<Share> found) -> Result<Share> {
        if (found.empty()) return fail(Fault::not_found, "there is no such share link");
        return std::move(found.front());
      });
}

Result<> Shares::remove(const std::string& id) const {
  return database_.engine().run(Access::write,
                                [&](Transaction& sql) { sql.run("DELETE FROM shares WHERE id = $1", {id}); });
}

Result<> Shares::remove_all(const std::string& camera) const {
  return database_.engine().run(Access::write,
                                [&](Transaction& sql) { sql.run("DELETE FROM shares WHERE camera = $1", {camera}); });
}

}  // namespace watchword::store
