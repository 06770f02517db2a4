#include "archive/clips/excerpt.hpp"

#include "archive/clips/picture_run.hpp"
#include "base/log.hpp"

namespace watchword::archive {
namespace {

/// Two nodes may have recorded a camera at once. A file goes unused if one from another node covers it.
void drop_covered(std::vector<store::Recording>& oldest_first) {
  std::vector<store::Recording> kept;
  for (store::Recording& each : oldest_first) {
    if (kept.empty() || kept.back().node == each.node || kept.back().end < each.end) kept.push_back(std::move(each));
  }
  oldest_first = std::move(kept);
}

void end_before(Footage& footage, UtcTime time) {
  auto& fragments = footage.fragments;
  while (fragments.size() > 1 &&
         footage.time_of(video_track, fragments.back().first_tick()) >= time.time_since_epoch()) {
    fragments.pop_back();
  }
}

void add_span(std::vector<TimeRange>& spans, const store::Recording& recording, TimeRange range) {
  constexpr std::chrono::milliseconds rounding(2);
  const TimeRange span{std::max(recording.start, range.from), std::min(recording.end, range.to)};
  if (spans.empty() || span.from > spans.back().to + rounding) spans.push_back(span);
  spans.back().to = std::max(spans.back().to, span.to);
}

}  // namespace

std::unexpected<Error> no_footage(const std::string& camera, TimeRange range) {
  return fail(Fault::not_found, "camera \"{}\" has no footage from {} to {}", camera, format_rfc3339(range.from),
              format_rfc3339(range.to));
}

std::unexpected<Error> too_much_footage() {
  return std::unexpected(
      Error{Fault::invalid, "this range holds more than a day of footage; ask for it in parts", "to"});
}

Result<Footage> read_recording(const File& file, const store::Recording& recording) {
  return on_disk([&] { return read_footage(file, Depth::index); })
      .and_then([&](std::optional<Footage> footage) -> Result<Footage> {
        if (is_same(footage, recording) && !footage->fragments.empty()) return std::move(*footage);
        return fail(Fault::not_found, "the recording of {} is damaged", format_rfc3339(recording.start));
      });
}

Result<> visit_footage(const Catalog& catalog, const std::string& camera, TimeRange range, const VisitFootage& visit) {
  std::vector<store::Recording> recordings;
  Duration length{};
  const Result<> listed = catalog.each({.camera = camera, .range = range}, [&](const store::Recording& recording) {
    recordings.push_back(recording);
    length += std::min(recording.end, range.to) - std::max(recording.start, range.from);
    return length <= longest_excerpt;
  });
  if (!listed) return listed;
  if (length > longest_excerpt) return too_much_footage();

  const auto is_away = [&](const store::Recording& recording) { return !catalog.reaches(recording); };
  if ((std::erase_if(recordings, is_away) > 0 || !catalog.available()) && recordings.empty())
    return catalog.out_of_reach();
  drop_covered(recordings);

  const Catalog::Opener open = catalog.opener();
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    const store::Recording& recording = recordings[index];
    auto footage = on_disk([&] { return open(recording); }).and_then([&](const File& file) {
      return read_recording(file, recording);
    });
    if (!footage && is_away(recording)) return catalog.out_of_reach();
    if (!footage) {
      // The second folder may have gone since it was last looked at.
      if (Result<> second = catalog.layout().verify_second(); !second && !catalog.layout().is_in_first(recording))
        return second;
      log::warning("camera \"{}\": {}; `watchword check` tells more", camera, footage.error().message);
      continue;
    }
    if (index + 1 < recordings.size() && recordings[index + 1].node != recording.node) {
      end_before(*footage, recordings[index + 1].start);
    }
    if (auto visited = visit(recording, *footage); !visited) return visited;
  }
  return {};
}

const Sample& entry_point(const Footage& footage, Duration time) {
  const Sample* found = &footage.fragments.front().samples[video_track].front();
  for (const Fragment& fragment : footage.fragments) {
    for (const Sample& sample : fragment.samples[video_track]) {
      if (sample.keyframe && footage.time_of(video_track, sample.decode_time + sample.delay) <= time) found = &sample;
    }
  }
  return *found;
}

Result<Coverage> find_coverage(const Catalog& catalog, const std::string& camera, TimeRange range) {
  Coverage coverage;
  const auto add = [&](const store::Recording& recording) {
    add_span(catalog.reaches(recording) ? coverage.spans : coverage.out_of_reach[recording.node], recording, range);
    return true;
  };
  return catalog.each({.camera = camera, .range = range}, add).transform([&] { return std::move(coverage); });
}

Result<Still> find_still(const Catalog& catalog, const std::string& camera, UtcTime time, Precision precision,
                         const std::stop_token& stop) {
  Result<Still> still = fail(Fault::not_found, "camera \"{}\" has no footage at {}", camera, format_rfc3339(time));
  const auto pick = [&](const File& file, const PictureList& list) {
    std::uint32_t found = 0;
    for (const std::uint32_t place : list.showing_order()) {
      const ListedSample& picture = list.pictures[place];
      if (picture.time <= time.time_since_epoch() && (picture.keyframe || precision == Precision::picture))
        found = place;
    }
    return decode_picture(list, found, reader_of(file), stop).transform([&](const media::Frame& frame) {
      return Still{frame, UtcTime(std::chrono::floor<UtcTime::duration>(list.pictures[found].time))};
    });
  };
  const auto decode = [&](const store::Recording& recording, const Footage& footage) {
    return on_disk([&] {
      const File file = catalog.opener()(recording);
      still = PictureList::of(file, footage).and_then(std::bind_front(pick, std::cref(file)));
    });
  };
  return visit_footage(catalog, camera, {time, time + UtcTime::duration(1)}, decode).and_then([&] { return still; });
}

}  // namespace watchword::archive
