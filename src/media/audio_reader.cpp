#include "media/audio_reader.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "media/file_bytes.hpp"
#include "media/mono_converter.hpp"
#include "media/sound_tracks.hpp"

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view playlist_refusal =
    "it is a playlist, which only points at other files; give the sound file itself";

bool points_elsewhere(const AVInputFormat& format) {
  constexpr std::array<std::string_view, 6> names{"concat", "dash", "hls", "imf", "sdp", "vobsub"};
  return std::ranges::contains(names, std::string_view(format.name));
}

/// Says what a file is instead, where its first bytes tell.
std::unexpected<Error> not_sound(const FileBytes& bytes) {
  const std::string head = to_lower(bytes.peek(0, 256));
  if (head.contains("<html") || head.contains("<!doctype html")) {
    return fail(Fault::invalid, "it is a web page, not audio; its download may have failed");
  }
  if (head.contains("#extm3u") || head.contains("[playlist]")) return fail(Fault::invalid, "{}", playlist_refusal);
  if (head.find("ftyp") == 4) {
    return fail(Fault::invalid, "it is an MP4 or M4A file whose index is missing or damaged; it may be cut off");
  }
  return fail(Fault::invalid, "it is not audio or video in a known format, or its start is damaged");
}

std::optional<Duration> length_of(std::int64_t ticks, AVRational base) {
  return ticks > 0 ? timestamp_of(av_rescale_q(ticks, base, microsecond_base)) : std::nullopt;
}

/// Fills in what the header leaves out, without decoding any picture.
void find_streams(AVFormatContext& input) {
  std::vector<AVDictionary*> options(input.nb_streams);
  for (std::size_t index = 0; index < options.size(); ++index) {
    const bool is_picture = input.streams[index]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    if (is_picture) av_dict_set(&options[index], "codec_whitelist", "none", 0);
  }
  // A failure may be about another stream. One that matters shows when the sound is decoded.
  avformat_find_stream_info(&input, options.empty() ? nullptr : options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
}

}  // namespace

struct AudioReader::State {
  State(int descriptor, const std::stop_token& token) : stop(token), bytes(descriptor, token) {}

  Result<> open_input() {
    if (bytes.size() <= 0) return fail(Fault::invalid, "the file is empty");
    const AVInputFormat* format = nullptr;
    if (av_probe_input_buffer2(bytes.context(), &format, "", nullptr, 0, 0) < 0) return not_sound(bytes);
    if (points_elsewhere(*format)) return fail(Fault::invalid, "{}", playlist_refusal);

    AVFormatContext* context = avformat_alloc_context();
    if (context == nullptr) throw std::bad_alloc();
    context->pb = bytes.context();
    // These two close the ways to other files and URLs for every format, whatever the list above leaves out.
    context->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); };
    // A WAV file's samples are searched for every other format, which at length costs more than decoding them.
    if (std::string_view(format->name) == "wav") context->max_probe_packets = 4;
    Options options{{"protocol_whitelist", "none"}, {"indexmem", "16384"}};
    if (avformat_open_input(&context, "", format, options.get()) < 0) return not_sound(bytes);
    input.reset(context);
    find_streams(*input);
    return {};
  }

  Result<> open_decoder(std::string_view track) {
    const std::span streams(input->streams, input->nb_streams);
    const auto chosen = choose_sound_track(*input, track);
    if (!chosen) return std::unexpected(chosen.error());
    stream = chosen->stream;
    other_tracks = chosen->warning;
    decoder = make_codec_context(*stream->codecpar);
    decoder->pkt_timebase = stream->time_base;
    if (avcodec_open2(decoder.get(), nullptr, nullptr) < 0) {
      return fail(Fault::invalid, "its audio ({}) cannot be decoded; convert it to WAV or FLAC",
                  avcodec_get_name(stream->codecpar->codec_id));
    }
    // Where only the whole file has a length, the other streams show whether it is reached.
    length = length_of(stream->duration, stream->time_base);
    for (AVStream* each : streams) {
      if (length && each != stream) each->discard = AVDISCARD_ALL;
    }
    origin = timestamp_of(input->start_time).value_or(0s);
    if (length) *length += std::max(time_of(stream->start_time).value_or(0s), Duration());
    if (!length) length = length_of(input->duration, microsecond_base);
    return {};
  }

  Result<> read_packet() {
    av_packet_unref(packet.get());
    const int status = av_read_frame(input.get(), packet.get());
    if (status == AVERROR(EAGAIN)) return {};
    ended = status < 0;
    unreadable = ended && status != AVERROR_EOF;
    if (!ended) {
      note_time();
      if (packet->stream_index != stream->index || packet->size == 0) return {};
      ++packets;
    }
    if (avcodec_send_packet(decoder.get(), ended ? nullptr : packet.get()) < 0) ++bad_packets;
    return {};
  }

  /// Takes one step towards more sound.
  Result<> decode(Sound& sound) {
    if (silence_due > 0) {
      const std::int64_t count = std::min<std::int64_t>(silence_due, speech_rate);
      silence_due -= count;
      sound.mono.resize(sound.mono.size() + count);
      if (frame->ch_layout.nb_channels == 2) sound.stereo.resize(sound.stereo.size() + 2 * count);
      return {};
    }
    if (std::exchange(has_frame, false)) return converter.add(*frame, sound.mono);
    const int received = avcodec_receive_frame(decoder.get(), frame.get());
    has_frame = received >= 0;
    if (has_frame) {
      place_frame();
      if (silence_due > 0) converter.flush(sound.mono);
      return {};
    }
    if (received != AVERROR(EAGAIN) && received != AVERROR_EOF) ++bad_packets;
    if (!ended) return read_packet();
    converter.flush(sound.mono);
    drained = true;
    return {};
  }

  /// From the start of the file.
  std::optional<Duration> time_of(std::int64_t ticks) const {
    if (ticks == AV_NOPTS_VALUE) return std::nullopt;
    return timestamp_of(av_rescale_q(ticks, stream->time_base, microsecond_base)).transform([&](Duration time) {
      return time - origin;
    });
  }

  void place_frame() {
    // Less than this is the rounding of timestamps, or an encoder's delay.
    constexpr Duration least_gap = 100ms;
    // Where a clock may jump, as between joined broadcasts, players skip a longer gap.
    const auto due = std::chrono::round<Duration>(next_time);
    const bool may_jump = (input->iformat->flags & AVFMT_TS_DISCONT) != 0;
    const Duration longest_gap = may_jump ? Duration(1min) : length.value_or(1h) + 1s - due;
    const Duration gap = time_of(frame->best_effort_timestamp).value_or(due) - due;
    if (gap < -1s || gap > longest_gap) {
      origin += gap;
    } else if (gap >= least_gap) {
      silence_due = gap.count() * speech_rate / 1'000'000;
      next_time += gap;
    }
    next_time +=
        std::chrono::nanoseconds(frame->nb_samples * std::int64_t{1'000'000'000} / std::max(frame->sample_rate, 1));
  }

  void note_time() {
    const AVRational base = input->streams[packet->stream_index]->time_base;
    const Duration end = length_of(packet->pts, base).value_or(0s) + length_of(packet->duration, base).value_or(0s);
    last_stamp = std::max(last_stamp, end);
  }

  Duration decoded() const { return Duration(samples * 1'000'000 / speech_rate); }

  std::stop_token stop;
  FileBytes bytes;
  InputHandle input;
  const AVStream* stream = nullptr;
  CodecHandle decoder;
  PacketHandle packet{av_packet_alloc()};
  FrameHandle frame{av_frame_alloc()};
  MonoConverter converter;

  std::string other_tracks;
  Duration origin{};                     ///< The timestamp that counts as zero.
  std::chrono::nanoseconds next_time{};  ///< Where the frame after the last belongs.
  std::int64_t silence_due = 0;          ///< Samples that come before the frame in hand.
  bool has_frame = false;
  bool drained = false;

  std::optional<Duration> length;
  Duration last_stamp{};
  std::int64_t samples = 0;
  std::int64_t packets = 0;
  std::int64_t bad_packets = 0;
  bool ended = false;
  bool unreadable = false;
};

AudioReader::AudioReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
AudioReader::AudioReader(AudioReader&&) noexcept = default;
AudioReader& AudioReader::operator=(AudioReader&&) noexcept = default;
AudioReader::~AudioReader() = default;

Result<AudioReader> AudioReader::open(int descriptor, std::string_view track, std::stop_token stop) {
  auto state = std::make_unique<State>(descriptor, stop);
  const Result<> opened = state->open_input().and_then([&] { return state->open_decoder(track); });
  if (stop.stop_requested()) return fail(Fault::cancelled, "reading was cancelled");
  return opened.transform([&] { return AudioReader(std::move(state)); });
}

std::optional<Duration> AudioReader::stated_length() const {
  return state_->input->duration_estimation_method == AVFMT_DURATION_FROM_STREAM ? state_->length : std::nullopt;
}

std::optional<Duration> AudioReader::likely_length() const { return state_->length; }

Result<> AudioReader::read(Sound& sound) {
  const std::size_t before = sound.mono.size();
  state_->converter.copy_stereo_to(&sound.stereo);
  while (!state_->drained && sound.mono.size() < before + speech_rate) {
    if (Result<> decoded = state_->decode(sound); !decoded) return decoded;
    if (state_->stop.stop_requested()) return fail(Fault::cancelled, "reading was cancelled");
  }
  state_->samples += static_cast<std::int64_t>(sound.mono.size() - before);
  if (state_->samples == 0 && (state_->bad_packets > 0 || damage())) {
    return fail(Fault::invalid, "none of its audio can be decoded; it is damaged, cut off or encrypted");
  }
  return {};
}

std::vector<std::string> AudioReader::warnings() const {
  std::vector<std::string> all;
  if (const auto text = damage()) all.push_back(*text);
  if (!state_->other_tracks.empty()) all.push_back(state_->other_tracks);
  return all;
}

std::optional<std::string> AudioReader::damage() const {
  const State& state = *state_;
  const double seconds = to_seconds(state.decoded());
  // Encoders pad and trim a little, so a whole file can be short of its stated length.
  if (const auto stated = stated_length(); stated && std::max(state.decoded(), state.last_stamp) + 300ms < *stated) {
    return formatted("the file is cut off: it holds {:.1f} s of its {:.1f} s", seconds, to_seconds(*stated));
  }
  if (state.unreadable || state.bytes.ends_early()) return formatted("the file is cut off after {:.1f} s", seconds);
  // Tags after or between joined MP3 files reach the decoder, which refuses them.
  const std::int64_t excused = state.decoder->codec_id == AV_CODEC_ID_MP3 ? 2 + state.packets / 100 : 0;
  if (state.bad_packets > excused) {
    return formatted("the file is damaged or cut off: {} of its {} pieces could not be decoded", state.bad_packets,
                     state.packets);
  }
  return std::nullopt;
}

}  // namespace watchword::media
