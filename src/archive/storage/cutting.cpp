#include "archive/storage/cutting.hpp"

#include <fcntl.h>

#include <algorithm>

namespace watchword::archive {
namespace {

/// What is left of a file that reaches out of the range: its fragments before `head`, and those from `tail` on.
struct Remains {
  Footage footage;
  std::size_t head = 0;
  std::size_t tail = 0;

  bool has_tail() const { return tail < footage.fragments.size(); }
  UtcTime moment(std::int64_t tick) const {
    return UtcTime(std::chrono::floor<UtcTime::duration>(footage.time_of(video_track, tick)));
  }
  UtcTime head_end() const { return moment(footage.fragments[head - 1].end_tick()); }
  UtcTime tail_start() const { return moment(footage.fragments[tail].first_tick()); }
};

bool lies_within(const store::Recording& file, TimeRange range) {
  return file.start >= range.from && file.end <= range.to;
}

/// From the first that is decoded or heard to the end of the last that is shown or heard.
std::pair<Duration, Duration> times_of(const Footage& footage, const Fragment& fragment) {
  std::pair times(Duration::max(), Duration::min());
  for (const std::size_t track : {video_track, sound_track}) {
    for (const Sample& sample : fragment.samples[track]) {
      const std::int64_t end = sample.decode_time + std::max(sample.delay, 0) + sample.duration;
      times = {std::min(times.first, footage.time_of(track, sample.decode_time)),
               std::max(times.second, footage.time_of(track, end))};
    }
  }
  return times;
}

/// Nothing remains of a file that is gone or cannot be played.
Result<Remains> find_remains(const Catalog& catalog, const store::Recording& file, TimeRange range) {
  auto read = on_disk([&] { return read_footage(catalog.opener()(file), Depth::index); });
  if (!read && read.error().fault != Fault::not_found) return std::unexpected(read.error());
  if (!read || !is_same(*read, file)) return Remains();
  Remains remains{std::move(**read)};
  const std::vector<Fragment>& fragments = remains.footage.fragments;
  while (remains.head < fragments.size() &&
         times_of(remains.footage, fragments[remains.head]).second <= range.from.time_since_epoch()) {
    ++remains.head;
  }
  remains.tail = fragments.size();
  for (std::size_t index = fragments.size(); index-- > remains.head;) {
    if (times_of(remains.footage, fragments[index]).first < range.to.time_since_epoch()) break;
    if (fragments[index].samples[video_track].front().keyframe) remains.tail = index;
  }
  return remains;
}

/// It gets its name only once it is whole.
void write_tail(const Layout& layout, const store::Recording& file, const Remains& remains,
                const store::Recording& tail) {
  constexpr std::uint64_t copied_at_once = 4 << 20;
  const Footage& footage = remains.footage;
  const auto draft = layout.unfiled(tail).replace_extension(".part");
  try {
    const File source = layout.open(file);
    create_directory(draft.parent_path());
    const File copy(draft, O_RDWR | O_CREAT | O_TRUNC);
    copy.append(0, labelled(source.read(0, footage.header_bytes), {tail.camera, tail.start, footage.label.origin}));
    const std::uint64_t end = footage.fragments.back().offset + sealed_bytes(footage.fragments.back());
    for (std::uint64_t offset = footage.fragments[remains.tail].offset; offset < end; offset += copied_at_once)
      copy.append(copy.size(), source.read(offset, std::min(copied_at_once, end - offset)));
    // With an index it counts as whole, so a fragment that is damaged does not cost those after it.
    if (auto written = read_footage(File(draft, O_RDONLY), Depth::index)) append_index(copy, *written);
    copy.sync();
    std::filesystem::rename(draft, layout.unfiled(tail));
  } catch (const std::system_error&) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
  sync_folder(draft.parent_path());
}

Result<> save_tail(Catalog& catalog, const store::Recording& file, const Remains& remains) {
  if (!remains.has_tail()) return {};
  const Layout& layout = catalog.layout();
  const store::Recording tail{file.camera, remains.tail_start()};
  std::error_code ignored;
  if (exists(layout.filed(tail), ignored)) return {};  // An attempt that was cut off came this far.
  return on_disk([&] { write_tail(layout, file, remains, tail); }).and_then([&] { return catalog.take_up(tail); });
}

Result<> cut_file(Catalog& catalog, const store::Recording& file, TimeRange range) {
  const auto remains = find_remains(catalog, file, range);
  if (!remains) return std::unexpected(remains.error());
  // Its row reaches into the range by a rounding, and nothing in it does.
  if (remains->has_tail() && remains->tail == 0) return {};
  return save_tail(catalog, file, *remains).and_then([&] {
    return remains->head == 0 ? catalog.remove({&file, 1}) : catalog.shorten(file, remains->footage, remains->head);
  });
}

}  // namespace

Result<Removal> foresee_removal(const Catalog& catalog, const std::string& camera, TimeRange range) {
  Removal removal{range};
  const auto add = [&](const store::Recording& file) {
    TimeRange gone{file.start, file.end};
    if (!lies_within(file, range) && catalog.reaches(file)) {
      const Remains remains = find_remains(catalog, file, range).value_or(Remains());
      if (remains.head > 0) gone.from = remains.head_end();
      if (remains.has_tail()) gone.to = remains.tail_start();
    }
    removal.range = {std::min(removal.range.from, gone.from), std::max(removal.range.to, gone.to)};
    removal.length += std::max(gone.to, gone.from) - gone.from;
    removal.nodes.insert(file.node);
    return true;
  };
  return catalog.each({.camera = camera, .range = range}, add).transform([&] { return std::move(removal); });
}

Result<> cut_out(Catalog& catalog, const std::string& camera, TimeRange range) {
  // Only files with a row are found.
  Result<> done = catalog.settle();
  std::vector<store::Recording> at_the_ends;
  for (store::RecordingQuery query{.camera = camera, .range = range}; done;) {
    const auto page = catalog.find_filed(query);
    if (!page) return std::unexpected(page.error());
    if (page->empty()) break;
    query.after = page->back();
    std::vector<store::Recording> inside;
    for (const store::Recording& file : *page) (lies_within(file, range) ? inside : at_the_ends).push_back(file);
    done = catalog.remove(inside).and_then([&] { return catalog.settle(); });
  }
  // These come last, since what is saved of them needs room.
  for (const store::Recording& file : at_the_ends) done = done.and_then([&] { return cut_file(catalog, file, range); });
  return done.and_then([&] { return catalog.settle(); }).and_then([&] {
    return remove_damaged(catalog, camera, range);
  });
}

Result<> remove_damaged(const Catalog& catalog, const std::string& camera, TimeRange range) {
  constexpr std::chrono::minutes longest_file(2);
  const auto remove_under = [&](const std::filesystem::path& folder) {
    if (!exists(folder)) return;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".damaged") continue;
      const auto start = Layout::start_in(entry.path().stem(), ".mp4");
      if (start && *start < range.to && *start + longest_file > range.from) std::filesystem::remove(entry);
    }
  };
  return on_disk([&] {
    remove_under(catalog.layout().root() / camera);
    if (catalog.second_available()) remove_under(catalog.layout().second() / camera);
  });
}

}  // namespace watchword::archive
