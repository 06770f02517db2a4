#pragma once

#include "store/database.hpp"

namespace watchword::store {

/// When a camera saw motion within a range, oldest first. Spans less than `resolution` apart are joined, which bounds
/// their number. Motion that still goes on ends at `now`; motion whose end was never stored has no length.
Result<std::vector<TimeRange>> motion_spans(const Database& database, const std::string& camera, TimeRange range,
                                            UtcTime::duration resolution, UtcTime now = utc_now());

}  // namespace watchword::store
