#include "media/hwaccel.hpp"

#include "media/ffmpeg.hpp"

namespace watchword::media {
namespace {

// Never freed: a driver may be gone by the time that statics are destroyed.
AVBufferRef* decoding_hardware = nullptr;

}  // namespace

Result<> choose_hwaccel(const Hwaccel& hwaccel) {
  av_buffer_unref(&decoding_hardware);
  if (hwaccel.kind.empty()) return {};
  const int status = av_hwdevice_ctx_create(&decoding_hardware, av_hwdevice_find_type_by_name(hwaccel.kind.c_str()),
                                            hwaccel.device.empty() ? nullptr : hwaccel.device.c_str(), nullptr, 0);
  if (status >= 0) return {};
  return fail(Fault::unavailable, "hwaccel: {} cannot be opened; it needs {}, or set hwaccel: none (FFmpeg: {})",
              hwaccel.kind,
              hwaccel.kind == "cuda" ? "an NVIDIA GPU and its driver"
                                     : "an Intel or AMD GPU, its VA-API driver, and the right to use /dev/dri",
              describe_status(status));
}

AVBufferRef* share_hwaccel() { return decoding_hardware == nullptr ? nullptr : av_buffer_ref(decoding_hardware); }

}  // namespace watchword::media
