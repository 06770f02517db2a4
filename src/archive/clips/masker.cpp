#include "archive/clips/masker.hpp"

#include "archive/format/boxes.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "media/convert.hpp"
#include "media/fragment.hpp"
#include "media/still.hpp"

namespace watchword::archive {
namespace {

/// It leaves out where the bytes are read from, so clips of different ranges share the runs that they have in common.
std::string key_of(const Masker::Order& order, const PictureList& list, const PictureRun& run) {
  std::string text = formatted("{}\n{}\n{} {} {} {} {} {}\n", order.camera, order.painter.name, order.format.size.width,
                               order.format.size.height, order.format.full_range, order.format.bt709,
                               run.earliest.count(), run.latest.count());
  for (const ListedSample& picture : run.to_decode(list))
    text += big_endian(picture.time.count(), 8) + big_endian(picture.bytes, 4);
  return sha256(text);
}

/// For each byte of the camera's. Our encoder is quick rather than thrifty, and keeps the camera's quality with more.
std::uint64_t growth_of(const media::VideoFormat& format) {
  return format.codec == "mjpeg" ? 1 : format.codec == "hevc" ? 3 : 2;
}

}  // namespace

Masker::Masker(int threads, std::shared_ptr<sched::Ledger> ledger)
    : ledger_(std::move(ledger)), lane_("mask-footage", threads, 5) {}

Result<> Masker::admit() {
  if (ledger_->snapshot().counts.queued < most_waiting) return {};
  ledger_->refuse();
  return fail(Fault::overloaded, "too much footage is waiting to be masked; try again soon");
}

void Masker::post(std::move_only_function<bool(const std::stop_token&)> job) {
  ledger_->accept();
  lane_.post([this, job = std::move(job), since = mono_now()]() mutable noexcept {
    const MonoTime start = mono_now();
    ledger_->start(start - since);
    bool succeeded = false;
    try {
      succeeded = job(closing_.get_token());
    } catch (const std::exception& exception) {
      log::error("cannot mask footage: {}", exception.what());
    }
    ledger_->finish(succeeded ? sched::Outcome::completed : sched::Outcome::failed, mono_now() - start);
  });
}

Result<std::shared_ptr<const Masker::Samples>> Masker::encode(const Order& order, const PictureList& list,
                                                              const PictureRun& run, const ReadBytes& read) {
  const std::uint64_t allowed = budget(order.format, list, run);
  const auto entry = entry_for(key_of(order, list, run), allowed);
  const std::scoped_lock lock(entry->making);
  // Rate control only aims at its budget. Where it misses, it gets a smaller one.
  for (std::uint64_t aim = allowed; !entry->samples; aim /= 2) {
    if (aim < allowed / 16) return fail(Fault::internal, "the masked video does not fit its place in the clip");
    auto encoder = media::Encoder::open(order.format, {{aim, run.times(list).size()}});
    if (!encoder) return std::unexpected(encoder.error());
    Samples samples;
    std::uint64_t bytes = 0;
    const auto add = [&](const std::optional<media::Frame>& decoded) {
      media::Frame frame = decoded ? *decoded : media::black_frame(order.format.size);
      frame.full_range = order.format.full_range;  // So that the paint is black in what is encoded.
      return encoder->encode(order.painter.paint(frame)).transform([&](const media::Packet& packet) {
        bytes += samples.emplace_back(media::bytes_of(packet)).size();
      });
    };
    if (auto done = decode_run(list, run, read, add, closing_.get_token()); !done) return std::unexpected(done.error());
    if (bytes <= allowed) entry->samples = std::make_shared<const Samples>(std::move(samples));
  }
  return entry->samples;
}

std::uint64_t Masker::budget(const media::PictureFormat& format, const PictureList& list, const PictureRun& run) {
  const std::uint64_t pixels = std::uint64_t{1} * format.size.width * format.size.height;
  const auto pictures = run.to_decode(list);
  std::uint64_t bytes = 4096 + pixels / 64;
  for (const ListedSample& picture : pictures) {
    // A run that starts within a GOP has to pay for a keyframe too.
    if (&picture == &pictures.front() || (run.earliest <= picture.time && picture.time <= run.latest))
      bytes += 48 + pixels / 16384 + picture.bytes * growth_of(*list.formats[picture.format]);
  }
  return bytes;
}

Result<Track> Masker::track_for(const media::PictureFormat& format) {
  return media::Encoder::open(format)
      .and_then([](const media::Encoder& encoder) { return media::mux_header({encoder.format()}); })
      .transform([](const std::string& header) { return read_tracks(body_at(header, {"moov"})).front(); });
}

std::shared_ptr<Masker::Entry> Masker::entry_for(const std::string& key, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return entries_.front();
  }
  entries_.push_front(std::make_shared<Entry>(key, bytes));
  for (kept_bytes_ += bytes; kept_bytes_ > most_kept_bytes && entries_.size() > 1; entries_.pop_back())
    kept_bytes_ -= entries_.back()->bytes;
  return entries_.front();
}

}  // namespace watchword::archive
