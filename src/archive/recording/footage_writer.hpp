#pragma once

#include "archive/format/packer.hpp"
#include "archive/storage/catalog.hpp"
#include "sched/ledger.hpp"

namespace watchword::archive {

/// How one camera's writing goes. Its writers share it.
struct WritingReport {
  std::string problem;            ///< Of the last write.
  std::size_t lost_pictures = 0;  ///< That have not been logged.
  std::optional<MonoTime> lost;   ///< When the last was.
  std::optional<MonoTime> tampered;
  std::optional<MonoTime> next_test_write;  ///< While the problem is the disk's.
  UtcTime written_until;
  bool wrote = false;
  bool disk_full = false;

  void lose(std::size_t pictures) {
    lost_pictures += pictures;
    if (pictures > 0) lost = mono_now();
  }
};

/// Writes what one packet buffer wants into files, one after another. For the archive's writing thread.
class FootageWriter {
 public:
  FootageWriter(const std::string& camera, PacketBuffer buffer, Duration utc_offset, Catalog& catalog,
                sched::Ledger& ledger, WritingReport& report)
      : camera_(camera),
        buffer_(std::move(buffer)),
        packer_(camera, utc_offset),
        catalog_(catalog),
        ledger_(ledger),
        report_(report) {}

  PacketBuffer& buffer() { return buffer_; }
  const Packer& packer() const { return packer_; }

  /// What a full disk does not take is tried again at the next call. With `hurry`, a fragment may be short. A file that
  /// began before `split` ends as soon as it can.
  void write(FileLimits limits, bool hurry, UtcTime split);

  /// Lets go of the packets before `oldest` that are not wanted, and of what is past the packet buffer's bound.
  void trim(MediaTime oldest);

  bool is_done() const { return !unwritten_ && buffer_.is_empty(); }

  /// Counts what is still unwritten as cancelled, and closes the file.
  void finish();

 private:
  struct Unwritten {
    Piece piece;
    std::size_t pictures;
    MonoTime since;
  };

  void test_disk();
  void guard_file();
  bool prepare_piece(FileLimits limits, bool hurry);
  void write_piece(const Piece& piece);
  void start_pictures(const Cut& cut);
  void account(std::size_t pictures, sched::Outcome outcome, MonoTime since);
  void abandon_file();
  void close_file();

  std::string camera_;
  PacketBuffer buffer_;
  Packer packer_;
  Catalog& catalog_;
  sched::Ledger& ledger_;
  WritingReport& report_;
  std::optional<Unwritten> unwritten_;
  std::shared_ptr<const File> file_;
  store::Recording recording_;
};

}  // namespace watchword::archive
