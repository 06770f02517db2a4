#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "archive/format/layout.hpp"
#include "archive/remote_footage.hpp"
#include "store/database.hpp"

namespace watchword::archive {

/// Keeps files and rows in step, in an order that start-up can repair wherever a crash cuts it off. It holds in memory
/// what the database does not know yet: about a hundred bytes for each file on the disk. Safe on any thread, but one
/// thread syncs, and one files and removes.
class Catalog {
 public:
  Catalog(Layout layout, store::Database& database) : layout_(std::move(layout)), database_(database) {}

  const Layout& layout() const { return layout_; }

  /// Call it before anything is looked for. From then on, other nodes' footage can be played too.
  void share(std::shared_ptr<const RemoteFootage> remote) { remote_ = std::move(remote); }

  /// Opens recordings for reading, on whichever node they lie. It may outlive the catalog, and throws as a File does.
  using Opener = std::function<File(const store::Recording&)>;
  Opener opener() const;

  bool reaches(const store::Recording& recording) const;

  /// Fails, with the cause, while this node's folder of recordings is away. Never waits.
  Result<> available() const;
  void set_available(Result<> available);

  /// The same for the second folder, as it was last found.
  Result<> second_available() const;
  void set_second_available(Result<> available);

  /// For footage that reaches() denies.
  std::unexpected<Error> out_of_reach() const;

  /// This node's files that have no row yet.
  std::vector<store::Recording> unlisted() const;

  /// Takes up what the last run left, or what lay in the folder when it went away. It needs no database, and reads only
  /// unfiled files. No file may be begun meanwhile.
  Result<> recover();

  /// A file that is being written has grown to this.
  void grow(const store::Recording& recording, const std::shared_ptr<const File>& file);

  /// No more is written to it.
  void close(const store::Recording& recording);

  /// Syncs what has grown, and gives closed files their index.
  Result<> sync();

  /// Adds the rows of finished files, and removes those of deleted ones.
  Result<> settle();

  /// Deletes the files now, even if the database is down or the disk is full. settle() removes the rows.
  Result<> remove(std::span<const store::Recording> recordings);

  /// Takes up a file that has been put among the unfiled ones. settle() adds its row.
  Result<> take_up(const store::Recording& named);

  /// Cuts a file that has a row after so many of its fragments, which are at least one, and corrects the row.
  Result<> shorten(const store::Recording& recording, Footage footage, std::size_t fragments);

  /// Deletes a filed one from the first folder, now that the second has `copied` bytes of `source`, unless that has
  /// been cut meanwhile. Throws as a File does.
  void release(const store::Recording& recording, const File& source, std::uint64_t copied);

  /// What can be played: the rows, and the files that have none yet, of all nodes.
  Result<std::vector<store::Recording>> find(const store::RecordingQuery& query) const;

  /// The same without a limit, for as long as `take` gives true.
  Result<> each(store::RecordingQuery query, const std::function<bool(const store::Recording&)>& take) const;

  /// Those of the rows that have a file which may be removed.
  Result<std::vector<store::Recording>> find_filed(store::RecordingQuery query) const;

  /// By camera. For the thread that files.
  Result<std::map<std::string, std::uint64_t>> bytes() const;
  Result<std::map<std::string, std::uint64_t>> starred_bytes() const;

  /// All that has been recorded since the start.
  std::uint64_t written_bytes() const { return written_; }

  /// Whether a file of this camera that began before `time` is still being written or synced.
  bool is_writing(const std::string& camera, UtcTime time) const;

 private:
  enum class Step { open, closed, finished };

  struct Unfiled {
    store::Recording recording;
    std::shared_ptr<const File> file;  ///< Null once it is finished.
    Step step = Step::open;
    std::uint64_t synced_bytes = 0;
  };

  void recover_file(const store::Recording& named);
  void sync(const Unfiled& entry);
  void reopen(const store::Recording& named);
  Result<> file_finished();
  Result<> forget_removed();
  std::vector<Unfiled> unfiled() const;
  std::set<store::Recording> removed() const;

  const Layout layout_;
  store::Database& database_;
  std::shared_ptr<const RemoteFootage> remote_;
  /// It had footage at the start, so rows that name no node are taken to be its own.
  std::atomic<bool> adopts_ = false;
  std::atomic<std::uint64_t> written_ = 0;
  std::mutex moving_;  ///< While it is held, no file leaves the first folder for the second.
  mutable std::mutex mutex_;
  std::map<store::Recording, Unfiled> unfiled_;
  std::set<store::Recording> removed_;
  Result<> available_;
  Result<> second_available_;
};

}  // namespace watchword::archive
