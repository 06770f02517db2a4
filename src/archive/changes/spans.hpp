#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/time.hpp"

/// Reckons with footage that has gaps. Spans are in order, and do not overlap.
namespace watchword::archive {

inline std::vector<TimeRange> spans_within(std::span<const TimeRange> spans, TimeRange range) {
  std::vector<TimeRange> parts;
  auto span = std::ranges::upper_bound(spans, range.from, {}, &TimeRange::to);
  for (; range.from < range.to && span != spans.end() && span->from < range.to; ++span)
    parts.push_back({std::max(span->from, range.from), std::min(span->to, range.to)});
  return parts;
}

inline UtcTime::duration length_of(std::span<const TimeRange> spans) {
  UtcTime::duration length{};
  for (const TimeRange& span : spans) length += span.to - span.from;
  return length;
}

/// The moment that has so much footage before it, or else the last. There must be a span.
inline UtcTime time_into(std::span<const TimeRange> spans, UtcTime::duration footage) {
  for (const TimeRange& span : spans) {
    if (footage < span.to - span.from) return span.from + footage;
    footage -= span.to - span.from;
  }
  return spans.back().to - UtcTime::duration(1);
}

}  // namespace watchword::archive
