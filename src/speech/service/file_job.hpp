#pragma once

#include "speech/service/file_windows.hpp"
#include "speech/service/service.hpp"
#include "speech/service/task.hpp"

namespace watchword::speech {

/// Transcribes a file, a window in each turn. It enters the ledger once the workers have taken or refused it.
std::shared_ptr<Task> make_file_job(Context& context, Admission::Permit permit, FileInput input, Job job);

}  // namespace watchword::speech
