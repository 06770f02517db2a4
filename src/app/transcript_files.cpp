#include "app/transcript_files.hpp"

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <map>

#include "base/json_object.hpp"
#include "base/log.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "infer/file_handle.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::app {
namespace {

bool has_sound_extension(const std::filesystem::path& file) {
  constexpr std::string_view extensions =
      " .3g2 .3ga .3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .awb .caf .dss .dts .eac3 .f4v .flac .flv "
      ".gsm"
      " .m2ts .m4a .m4b .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg .mpga .mts .mxf .oga .ogg .ogv .opus .qta .rm "
      ".spx"
      " .ts .vob .w64 .wav .weba .webm .wma .wmv .wv ";
  return file.has_extension() && extensions.contains(" " + to_lower(file.extension().string()) + " ");
}

/// In the order of their names, without hidden files and folders. `others` counts the rest by their extensions.
Result<std::vector<std::filesystem::path>> sound_files_in(const std::filesystem::path& folder,
                                                          std::map<std::string, int>& others) try {
  std::vector<std::filesystem::path> files;
  for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::filesystem::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken; entry->is_directory(broken)) {
      if (entry->is_symlink()) log::warning("{} is a link to a folder, and is not followed", path.string());
    } else if (has_sound_extension(path)) {
      files.push_back(path);
    } else if (!is_among(path.extension().string(), {".txt", ".tsv", ".json", ".srt", ".vtt", ".rttm"})) {
      ++others[path.has_extension() ? to_lower(path.extension().string()) : "none"];
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  return fail(Fault::invalid, "{} cannot be read through: {}", folder.string(), error.code().message());
}

std::string stem_of(const std::string& input) {
  return input == "-" ? "stdin" : parse_url(input) ? "stream" : std::filesystem::path(input).stem().string();
}

/// An input, and the path of its transcripts without their extension. That is empty to print.
using Destination = std::pair<std::string, std::filesystem::path>;

Result<> add_folder(const Options& options, const std::filesystem::path& folder, std::vector<Destination>& all) {
  std::map<std::string, int> others;
  const auto files = sound_files_in(folder, others);
  if (!files) return std::unexpected(files.error());
  for (const auto& [extension, count] : others)
    log::info("{}: passed over {} with the extension {}; name a file to have it transcribed", folder.string(), count,
              extension);
  if (files->empty()) return fail(Fault::invalid, "{} holds no audio or video file", folder.string());
  const auto bare = [](std::filesystem::path file) { return file.replace_extension(); };
  std::map<std::filesystem::path, int> namesakes;
  for (const std::filesystem::path& file : *files) ++namesakes[bare(file)];
  for (const std::filesystem::path& file : *files) {
    // talk.mp3 beside talk.wav gets talk.mp3.txt.
    const std::filesystem::path base = namesakes[bare(file)] > 1 ? file : bare(file);
    all.emplace_back(file, options.output_dir.empty() ? base : options.output_dir / base.lexically_relative(folder));
  }
  return {};
}

std::string tsv_name(std::string_view name) {
  std::string field;
  for (const char letter : name) {
    field += letter == '\t' ? "\\t" : letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : std::string(1, letter);
  }
  return field;
}

std::string transcript_text(const Options& options, const config::Subtitles& limits, const std::string& format,
                            const std::string& input, const speech::Transcript& transcript) {
  if (format == "srt") return speech::srt_text(transcript.segments, limits);
  if (format == "vtt") return speech::vtt_text(transcript.segments, limits);
  if (format == "rttm") return speech::rttm_text(transcript.turns, stem_of(input));
  if (format == "text") return speech::text_with_speakers(transcript.segments) + '\n';
  const std::string text = speech::plain_text(transcript.segments);
  if (format == "tsv") return tsv_name(hide_url_password(input)) + '\t' + text + '\n';
  JsonObject line;
  line.add("file", hide_url_password(input));
  line.add("language", transcript.language);
  line.add("duration", rounded(to_seconds(transcript.duration), 3));
  line.add("text", text);
  speech::add_segments(line, transcript.segments);
  speech::add_words(line, transcript.segments, options.request.words);
  speech::add_uncovered(line, transcript.uncovered);
  line.add_if(!transcript.warnings.empty(), "warnings", transcript.warnings);
  return json_text(line.finish()) + '\n';
}

Result<> write_whole(const std::filesystem::path& file, const std::string& text) {
  const std::filesystem::path draft = file.parent_path() / formatted(".watchword-{}", getpid());
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (std::ofstream out(draft); !error && !(out << text << std::flush)) error.assign(errno, std::generic_category());
  if (!error) std::filesystem::rename(draft, file, error);
  if (!error) return {};
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  return fail(Fault::invalid, "{} cannot be written: {}", file.string(), error.message());
}

}  // namespace

Result<std::vector<Recording>> plan_recordings(const Options& options) {
  std::error_code error;
  std::vector<Destination> all;
  for (const std::string& input : options.inputs) {
    if (std::filesystem::is_directory(input, error)) {
      if (const Result<> added = add_folder(options, input, all); !added) return std::unexpected(added.error());
    } else {
      all.emplace_back(input,
                       options.output_dir.empty() ? "" : std::filesystem::path(options.output_dir) / stem_of(input));
    }
  }
  std::map<std::filesystem::path, std::string> writers;
  std::vector<Recording> recordings;
  for (const auto& [input, base] : all) {
    Recording recording{input};
    for (const std::string& format : base.empty() ? std::vector<std::string>() : options.transcript_formats) {
      const std::filesystem::path file = base.string() + '.' + (format == "text" ? "txt" : format);
      if (const auto [entry, fresh] = writers.emplace(file, input); !fresh && entry->second != input) {
        return fail(Fault::invalid, "{} and {} would both be written to {}; rename one, or run them apart",
                    entry->second, input, file.string());
      }
      if (equivalent(file, input, error)) return fail(Fault::invalid, "{} would be overwritten", input);
      if (options.overwrite || !exists(file, error)) recording.outputs.emplace_back(format, file);
    }
    if (base.empty() || !recording.outputs.empty()) {
      recordings.push_back(std::move(recording));
    } else if (!std::filesystem::is_regular_file(input, error)) {
      // What comes through a pipe is new each time.
      return fail(Fault::invalid, "the transcript of {} is there already, in {}; move it, or add --overwrite", input,
                  options.output_dir);
    }
  }
  if (const std::size_t done = all.size() - recordings.size(); done > 0)
    log::warning("skipped {} of {} files, whose transcripts are there already; --overwrite replaces those", done,
                 all.size());
  if (error.clear(); !options.output_dir.empty()) std::filesystem::create_directories(options.output_dir, error);
  if (error) return fail(Fault::invalid, "--output-dir {}: {}", options.output_dir, error.message());
  return recordings;
}

Result<> write_transcript(const Options& options, const config::Subtitles& limits, const Recording& recording,
                          const speech::Transcript& transcript) {
  const auto text_as = [&](const std::string& format) {
    return transcript_text(options, limits, format, recording.input, transcript);
  };
  if (recording.outputs.empty()) return print_now(text_as(options.transcript_formats.front()));
  for (const auto& [format, file] : recording.outputs) {
    if (Result<> written = write_whole(file, text_as(format)); !written) return written;
  }
  return {};
}

Result<> print_now(std::string_view text) {
  if (std::cout << text << std::flush) return {};
  return fail(Fault::invalid, "standard output cannot be written: {}", infer::last_system_error());
}

}  // namespace watchword::app
