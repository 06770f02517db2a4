#pragma once

#include <variant>

#include "infer/file_handle.hpp"
#include "speech/service/service.hpp"
#include "speech/service/task.hpp"

namespace watchword::speech {

/// A path, or an upload's open file.
using FileInput = std::variant<std::filesystem::path, infer::FileHandle>;

/// Transcribes a file, a window in each turn. It enters the ledger once the workers have taken or refused it.
std::shared_ptr<Task> make_file_job(Context& context, Admission::Permit permit, FileInput input, Job job);

}  // namespace watchword::speech
