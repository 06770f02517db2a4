#include "speech/service/assembler.hpp"

#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

std::string clock_text(Duration time) {
  const std::int64_t seconds = std::chrono::floor<std::chrono::seconds>(time).count();
  return formatted("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string uncovered_warning(std::span<const Span> spans) {
  constexpr std::size_t most_listed = 10;
  std::string places;
  for (const Span span : spans.first(std::min(spans.size(), most_listed)))
    places += formatted(", {} ({:.1f} s)", clock_text(span.start), to_seconds(span.length()));
  if (spans.size() > most_listed) places += formatted(" and {} more", spans.size() - most_listed);
  return "no words were found for what sounds like speech at" + places.substr(1);
}

}  // namespace

std::optional<std::span<const Segment>> Assembler::advance() {
  const auto next = waiting_.find(done_);
  if (next == waiting_.end()) return std::nullopt;
  if (next->second.window && !fixed_) {
    if (language_.empty() && !settle_language()) return std::nullopt;
    const FilePart& part = next->second;
    const bool tells = part.window->voiced() >= least_language_evidence;
    const std::string spoken = tells ? choose_language(part.passage.odds, language_) : language_;
    if (spoken != part.passage.language) {
      redo_ = Redo{done_, std::move(waiting_.extract(next).mapped()), spoken};
      return std::nullopt;
    }
    language_ = spoken;
  }
  FilePart part = std::move(waiting_.extract(next).mapped());
  ++done_;
  Span sentence;
  for (bool begins = true; Segment& segment : part.passage.segments) {
    if (begins || segment.start - sentence.end > std::chrono::seconds(1)) sentence.start = segment.start;
    sentence.end = segment.end;
    begins = ends_sentence(segment.text);
    held_.emplace(sentence.start, std::move(segment));
  }
  std::ranges::copy(part.passage.uncovered, std::back_inserter(transcript_.uncovered));
  std::ranges::move(part.progress.warnings, std::back_inserter(transcript_.warnings));
  for (const VoicePiece& piece : part.voices) diarizer_.add(piece);
  const Duration end = part.window && !part.progress.finished ? part.window->end() : part.progress.reached;
  transcript_.duration = std::max(transcript_.duration, end);
  return release(part.progress.next_start);
}

/// By the first five seconds of speech, since a greeting or a cough may be taken for any language.
bool Assembler::settle_language() {
  LanguageOdds odds;
  Duration voiced{};
  for (int index = done_; index < done_ + most_parts_for_language && voiced < std::chrono::seconds(5); ++index) {
    const auto found = waiting_.find(index);
    if (found == waiting_.end()) return false;
    if (const FilePart& part = found->second; part.window) {
      voiced += part.window->voiced();
      const auto weight = static_cast<float>(to_seconds(part.window->voiced() + frame_duration));
      for (const auto& [code, each] : part.passage.odds) odds[code] += each * weight;
    }
    if (found->second.progress.finished) break;
  }
  language_ = odds.empty() ? waiting_.at(done_).passage.language : choose_language(odds, "");
  return true;
}

std::span<const Segment> Assembler::release(Duration until) {
  const std::size_t before = transcript_.segments.size();
  while (!held_.empty() && held_.begin()->first <= until)
    transcript_.segments.push_back(std::move(held_.extract(held_.begin()).mapped()));
  return std::span(transcript_.segments).subspan(before);
}

Transcript Assembler::finish() {
  LanguageOdds spoken;
  for (const Segment& segment : transcript_.segments)
    spoken[segment.language] += static_cast<float>(to_seconds(segment.end - segment.start));
  transcript_.language = fixed_ ? language_ : choose_language(spoken, "");
  std::ranges::sort(transcript_.uncovered, {}, &Span::start);
  if (!transcript_.uncovered.empty()) transcript_.warnings.push_back(uncovered_warning(transcript_.uncovered));
  return std::move(transcript_);
}

}  // namespace watchword::speech
