#include "app/transcribe_live.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/wait.hpp"
#include "infer/file_handle.hpp"
#include "media/sound_source.hpp"
#include "speech/segments.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::app {
namespace {

volatile std::sig_atomic_t was_interrupted = 0;

/// While it lives, the first Ctrl-C ends the sound and not the program, so that the last words are kept.
class Interruption {
 public:
  Interruption() {
    struct sigaction action{};
    action.sa_handler = [](int) { was_interrupted = 1; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
  }
  ~Interruption() { std::signal(SIGINT, SIG_DFL); }

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread watcher_{[this](const std::stop_token& stop) {
    while (was_interrupted == 0 && sleep_until(mono_now() + std::chrono::milliseconds(50), stop)) {
    }
    source_.request_stop();
  }};
};

/// Prints text as its words become final and subtitles at each sentence's end, and keeps all for any other result.
class LiveOutput {
 public:
  LiveOutput(const Options& options, const config::Subtitles& limits, const Recording& recording)
      : format_(recording.outputs.empty() ? options.transcript_formats.front() : ""), limits_(limits) {
    if (format_ == "vtt") print(speech::vtt_text({}));
  }

  bool prints() const { return is_among(format_, {"text", "srt", "vtt"}); }
  speech::Transcript& transcript() { return transcript_; }
  const Result<>& printed() const { return printed_; }

  void add(const speech::Transcript& heard) {
    transcript_.language = heard.language;
    for (const speech::Segment& segment : heard.segments) {
      if (format_ == "text") print_words(segment);
      if (!prints() && !segment.speaker.empty())
        transcript_.turns.push_back({{segment.start, segment.end}, segment.speaker});
    }
    if (format_ != "text") speech::append_segments(transcript_.segments, heard.segments, true);
    if (prints() && format_ != "text" && speech::ends_sentence(heard.segments.back().text)) pause();
  }

  void pause() {
    if (format_ == "text" && std::exchange(line_speaker_, std::nullopt)) print("\n");
    if (format_ == "vtt") print(speech::vtt_text(transcript_.segments, limits_).substr(speech::vtt_text({}).size()));
    if (format_ == "srt") {
      const std::string text = speech::srt_text(transcript_.segments, limits_, cues_ + 1);
      for (auto at = text.find("\n\n"); at != std::string::npos; at = text.find("\n\n", at + 1)) ++cues_;
      print(text);
    }
    if (prints()) transcript_.segments.clear();
  }

 private:
  void print_words(const speech::Segment& segment) {
    if (line_speaker_ != segment.speaker) pause();
    const std::string lead = line_speaker_             ? (segment.text.starts_with(' ') ? " " : "")
                             : segment.speaker.empty() ? ""
                                                       : segment.speaker + ": ";
    line_speaker_ = segment.speaker;
    print(lead + speech::one_line(segment.text));
  }

  void print(std::string_view text) {
    if (printed_) printed_ = print_now(text);
  }

  const std::string format_;
  const config::Subtitles& limits_;
  speech::Transcript transcript_;
  std::optional<std::string> line_speaker_;  ///< Absent at the start of a line.
  int cues_ = 0;
  Result<> printed_;
};

Result<> listen_to(media::SoundSource& source, speech::Service& service, const Options& options,
                   const Recording& recording) {
  if (!options.request.voices.empty() || !options.request.track.empty())
    return fail(Fault::invalid, "--voice and --track need a file, not live sound");
  LiveOutput output(options, service.settings().subtitles, recording);
  std::promise<Result<Duration>> promise;
  auto ended = promise.get_future();
  speech::Listener listener{
      .final = std::bind_front(&LiveOutput::add, &output),
      .done = [told = std::move(promise)](Result<Duration> length) mutable { told.set_value(std::move(length)); },
      .pause = [&](Duration) { output.pause(); },
      .uncovered =
          [&](speech::Span span) {
            log::warning("no words were found for what sounds like speech from {:.1f} to {:.1f} s",
                         to_seconds(span.start), to_seconds(span.end));
            if (!output.prints()) output.transcript().uncovered.push_back(span);
          },
      .warning = [](const std::string& warning) { log::warning("{}", warning); }};
  // Guesses are what makes words final before a pause.
  if (output.prints()) listener.partial = [](const speech::Transcript&) {};
  const auto stream =
      service.open_stream(options.request, {.encoding = media::PcmFormat::Encoding::f32}, std::move(listener));
  if (!stream) return std::unexpected(stream.error());

  auto samples = source.read();
  for (; samples && !samples->empty() && ended.wait_for(Duration()) != std::future_status::ready;
       samples = source.read()) {
    std::promise<void> room;
    const auto ready = room.get_future();
    (*stream)->feed({reinterpret_cast<const char*>(samples->data()), samples->size() * sizeof(float)},
                    [told = std::move(room)]() mutable { told.set_value(); });
    ready.wait();
  }
  (*stream)->finish();
  const Result<Duration> length = ended.get();
  output.transcript().duration = length.value_or(Duration());
  // What was heard before a failure is kept.
  Result<> written = output.prints()
                         ? output.printed()
                         : write_transcript(options, service.settings().subtitles, recording, output.transcript());
  if (!samples) return std::unexpected(samples.error());
  return length ? written : std::unexpected(length.error());
}

/// Appends what is there, or waits for some. False at the end.
Result<bool> read_some(int pipe, std::string& bytes) {
  std::array<char, 1 << 16> piece{};
  const ssize_t count = read(pipe, piece.data(), piece.size());
  if (count < 0) return fail(Fault::invalid, "{}", infer::last_system_error());
  bytes.append(piece.data(), count);
  return count > 0;
}

/// Reads the pipe's first second into `head`. Sound that plays brings little in that time, and does not end.
Result<bool> plays_live(int pipe, std::string& head) {
  constexpr std::size_t most_live_bytes = 8 << 20;
  Result<bool> more = read_some(pipe, head);
  for (const MonoTime until = mono_now() + std::chrono::seconds(1); more && *more && head.size() < most_live_bytes;) {
    if (mono_now() >= until) return head.find("ftyp") != 4 || head.contains("moof");  // Other MP4 is read by seeking.
    if (pollfd waiting{pipe, POLLIN, 0}; poll(&waiting, 1, 50) > 0) more = read_some(pipe, head);
  }
  return more.transform([](bool) { return false; });
}

/// Decoders need to seek, so it is kept in a temporary file.
Result<speech::Transcript> transcribe_whole(speech::Service& service, const speech::Request& request, int pipe,
                                            std::string bytes) {
  auto upload = service.begin_upload(std::nullopt);
  if (!upload) return std::unexpected(upload.error());
  for (Result<bool> more = true; more != false; more = read_some(pipe, bytes)) {
    if (const Result<> stored = more.and_then([&](bool) { return (*upload)->append(std::exchange(bytes, {})); });
        !stored)
      return std::unexpected(stored.error());
  }
  std::promise<Result<speech::Transcript>> promise;
  auto result = promise.get_future();
  service.submit(std::move(*upload),
                 {.request = request, .done = [told = std::move(promise)](Result<speech::Transcript> done) mutable {
                    told.set_value(std::move(done));
                  }});
  return result.get();
}

}  // namespace

bool is_stream(const std::string& input) {
  std::error_code absent;
  return input == "-" || is_camera_url(input) || std::filesystem::is_fifo(input, absent);
}

Result<> transcribe_stream(speech::Service& service, const Options& options, const Recording& recording) {
  const std::string& input = recording.input;
  const auto listen = [&](const auto& open) {
    const Interruption interruption;
    auto source = open(interruption.token());
    return source ? listen_to(*source, service, options, recording) : std::unexpected(source.error());
  };
  if (is_camera_url(input)) return listen(std::bind_front(media::SoundSource::open_url, input));

  if (input == "-" && isatty(STDIN_FILENO) != 0) return fail(Fault::invalid, "standard input is a terminal");
  const infer::FileHandle named = input == "-" ? nullptr : infer::open_file(input, "rbe");
  if (input != "-" && !named) return fail(Fault::invalid, "{}", infer::last_system_error());
  const int pipe = named ? fileno(named.get()) : STDIN_FILENO;
  std::string head;
  const bool wants_whole = !options.request.voices.empty() || !options.request.track.empty();
  const Result<bool> live = wants_whole ? false : plays_live(pipe, head);
  if (!live) return std::unexpected(live.error());
  if (*live) return listen(std::bind_front(media::SoundSource::open_pipe, pipe, head));
  return transcribe_whole(service, options.request, pipe, std::move(head))
      .and_then([&](const speech::Transcript& transcript) {
        for (const std::string& warning : transcript.warnings) log::warning("{}: {}", input, warning);
        return write_transcript(options, service.settings().subtitles, recording, transcript);
      });
}

}  // namespace watchword::app
