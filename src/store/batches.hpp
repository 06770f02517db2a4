#pragma once

#include "store/outbox.hpp"

namespace watchword::store {

/// A stored file that is to be transcribed.
struct Batch {
  std::string id;
  std::string owner;    ///< An account's name, or empty.
  std::string request;  ///< JSON.
  UtcTime created;
  std::string state;          ///< queued, running, completed or failed.
  UtcTime due;                ///< When it may next be claimed, or else when it ended.
  std::int64_t epoch = 0;     ///< Counts the claims. Only the last may end it.
  std::int64_t attempts = 0;  ///< The same, without those that were given back.
  std::string sound;          ///< Names its pieces.
  std::uint64_t bytes = 0;
  std::string node;     ///< The name of the last to claim it.
  std::string outcome;  ///< JSON: the result or the error. Empty until it ends, and in a list.
  int percent = 0;      ///< Of the sound, that its last claim has transcribed.
};

struct BatchLimits {
  std::int64_t unfinished = 10'000;
  std::uint64_t bytes = 16'000'000'000;  ///< Of those together.
  std::int64_t finished = 100'000;
  UtcTime::duration finished_age = std::chrono::days(7);
};

/// The queue of batch jobs, with their sound. Safe on many threads, and for nodes that share the database; every call
/// may block.
class Batches {
 public:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 20;

  explicit Batches(Database& database, BatchLimits limits = {}) : database_(database), limits_(limits) {}

  /// A name for the pieces of one upload.
  static std::string new_sound();

  /// Stores the piece that begins at `offset`. Each but the last has piece_bytes. Fails as overloaded past a limit.
  Result<> add_piece(const std::string& sound, std::uint64_t offset, std::string piece);

  /// Queues a job whose pieces are stored. If its id is taken, gives the job that has it.
  Result<Batch> submit(const Batch& batch);

  Result<Batch> find(const std::string& id) const;

  /// Newest first. With no `owner`, everybody's.
  Result<std::vector<Batch>> recent(const std::optional<std::string>& owner, int limit) const;

  /// Its sound goes with the next sweep.
  Result<> remove(const std::string& id);

  /// Takes a job that waits, or whose claim has run out, for `lease`. Owners take turns: it is the oldest job of the
  /// owner whose name follows `last_owner`.
  Result<std::optional<Batch>> claim(const std::string& node, UtcTime::duration lease,
                                     const std::string& last_owner = {});
  Result<std::string> piece(const Batch& claimed, std::uint64_t offset) const;

  // These give false if the claim has been lost.
  /// Also stores `percent`.
  Result<bool> renew(const Batch& claimed, UtcTime::duration lease);
  Result<bool> give_back(const Batch& claimed);
  /// Stores `state`, `outcome` and `request`, and queues the message with them, or none of it.
  Result<bool> finish(const Batch& ended, const std::optional<WebhookMessage>& message);

  /// Removes old results, stalled uploads, and some of the sound that no job needs. True if there may be more.
  Result<bool> sweep();

  /// Gives up all uploads, as those that a crash has left. Not for a database that is shared.
  Result<> forget_uploads();

  /// Of all sound, with that which waits for the sweep.
  Result<std::uint64_t> stored_bytes() const;

  /// Of the jobs that have not ended.
  Result<std::int64_t> backlog() const;

 private:
  Database& database_;
  BatchLimits limits_;
};

}  // namespace watchword::store
