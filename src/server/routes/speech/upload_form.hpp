#pragma once

#include "sched/executor.hpp"
#include "server/routes/input.hpp"
#include "speech/service/service.hpp"

namespace watchword::server {

/// A form whose part "file" went to the spool.
struct UploadForm {
  static constexpr std::size_t max_field_bytes = std::size_t{64} << 10;  ///< Of the other parts together,
  static constexpr std::size_t max_voice_bytes = std::size_t{6} << 20;   ///< but for the samples of voices.

  Fields fields;  ///< The values of a name that ends in "[]" are joined as lines, under the name without it.
  std::unique_ptr<speech::Upload> file;
  std::string file_name;  ///< As the client gave it, without its folder.

  template <class T>
  Result<T> read(const Request& request, Read<T> read_fields) const {
    return read_input(Input(request, fields, {}, fields), read_fields);
  }
};

/// Takes the file's size, if that is known.
using BeginUpload = std::function<Result<std::unique_ptr<speech::Upload>>(std::optional<std::uint64_t>)>;

/// Reads the request's body, one piece at a time, with `disk` doing the writing. It answers a failure itself, and
/// otherwise calls `received` on `disk`.
void receive_upload(const std::shared_ptr<Exchange>& exchange, const config::Speech& settings, const BeginUpload& begin,
                    sched::Executor& disk, std::move_only_function<void(UploadForm)> received);

}  // namespace watchword::server
