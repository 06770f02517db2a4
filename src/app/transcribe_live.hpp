#pragma once

#include "app/transcript_files.hpp"
#include "speech/service/service.hpp"

namespace watchword::app {

/// A URL, standard input or a named pipe.
bool is_stream(const std::string& input);

/// Transcribes a stream as it plays, until it ends or is interrupted, and prints or writes the result. A pipe that
/// brings a whole file at once is transcribed as that file would be.
Result<> transcribe_stream(speech::Service& service, const Options& options, const Recording& recording);

}  // namespace watchword::app
