#pragma once

namespace watchword::media {

/// Sends FFmpeg's messages to the debug log, keeps FFmpeg from proxies, and keeps OpenCV on the calling thread. Call it
/// before any other thread starts.
void prepare_libraries();

}  // namespace watchword::media
