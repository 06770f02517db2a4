#pragma once

#include "base/error.hpp"
#include "base/time.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

/// The query's field of that name, in RFC 3339. Empty when it is absent.
Result<std::optional<UtcTime>> optional_time(const Fields& fields, const std::string& name);
Result<UtcTime> required_time(const Fields& fields, const std::string& name);

/// From "from" and "to". Both must be given, unless `usual` stands in for them.
Result<TimeRange> time_range(const Fields& fields, std::optional<TimeRange> usual = {});

}  // namespace watchword::server
