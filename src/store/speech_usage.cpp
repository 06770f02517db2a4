#include "store/speech_usage.hpp"

#include "store/sql.hpp"

namespace watchword::store {

Result<SpeechUsage> add_speech_usage(Database& database, int month, const SpeechUsage& more) {
  constexpr int year = 100;
  return database.unwatched_engine().run(more.empty() ? Access::read : Access::write, [&](Transaction& sql) {
    for (const auto& [token, sound] : more) {
      sql.run(R"(INSERT INTO speech_usage (token, month, sound_ms) VALUES ($1, $2, $3)
                 ON CONFLICT (token, month) DO UPDATE SET sound_ms = speech_usage.sound_ms + excluded.sound_ms)",
              {token, month, sound.count()});
    }
    if (!more.empty()) sql.run("DELETE FROM speech_usage WHERE month < $1", {month - year});
    SpeechUsage totals;
    for (const Row& row : sql.run("SELECT token, sound_ms FROM speech_usage WHERE month = $1", {month}))
      totals[row[0].text()] = std::chrono::milliseconds(row[1].integer());
    return totals;
  });
}

}  // namespace watchword::store
