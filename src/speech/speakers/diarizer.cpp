#include "speech/speakers/diarizer.hpp"

#include <map>
#include <set>

#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

/// A speaker's turn runs on over a pause this short.
constexpr Duration pause_in_turn = 1s;

/// A, B, ..., Z, AA, AB and so on.
std::string letter_name(int index) {
  return (index >= 26 ? letter_name(index / 26 - 1) : "") + static_cast<char>('A' + index % 26);
}

Duration distance_between(Span span, Duration time) {
  return std::max({span.start - time, time - span.end, Duration()});
}

/// `turns` are in order, and there must be some.
const std::string& speaker_at(std::span<const SpeakerTurn> turns, Duration time) {
  auto next = std::ranges::upper_bound(turns, time, {}, [](const SpeakerTurn& turn) { return turn.span.start; });
  if (next == turns.end() ||
      (next != turns.begin() && distance_between(std::prev(next)->span, time) < distance_between(next->span, time)))
    --next;
  return next->speaker;
}

void add_by_speaker(const Segment& segment, std::span<const SpeakerTurn> turns, std::vector<Segment>& labelled) {
  for (auto first = segment.words.begin(); first != segment.words.end();) {
    const std::string& speaker = speaker_at(turns, first->middle());
    const auto last = std::find_if(first, segment.words.end(),
                                   [&](const Word& word) { return speaker_at(turns, word.middle()) != speaker; });
    labelled.push_back(with_words(segment, {first, last}));
    labelled.back().speaker = speaker;
    first = last;
  }
}

/// A speaker gets the name of the known voice that is most alike, if one is. The rest get letters, in the order in
/// which they first speak.
std::vector<std::string> name_speakers(std::span<const VoiceCluster> voices, std::span<const int> in_order,
                                       std::span<const KnownVoice> known) {
  std::vector<std::string> names(voices.size());
  for (std::size_t speaker = 0; speaker < voices.size(); ++speaker) {
    float best = same_speaker - 0.1F;  // A sample comes from another room and microphone.
    for (const KnownVoice& each : known) {
      const float likeness = voices[speaker].seconds() > 0 ? voices[speaker].likeness(each.voice) : 0;
      if (likeness > best) std::tie(best, names[speaker]) = std::pair(likeness, each.name);
    }
  }
  int letters = 0;
  for (const int speaker : in_order) {
    while (names[speaker].empty()) {
      const std::string name = letter_name(letters++);
      if (!std::ranges::contains(known, name, &KnownVoice::name)) names[speaker] = name;
    }
  }
  return names;
}

}  // namespace

void Diarizer::add(const VoicePiece& piece) {
  if (piece.voice && clusters_.size() == most_clusters) join_closest();
  pieces_.push_back({piece.span, piece.channel, piece.voice ? static_cast<int>(clusters_.size()) : -1});
  if (!piece.voice) return;
  std::vector<float>& row = likeness_.emplace_back();
  for (const VoiceCluster& other : clusters_) row.push_back(piece.voice->likeness(other));
  clusters_.push_back(*piece.voice);
}

void Diarizer::join_closest() {
  std::tuple best{-1e9F, 1, 0};
  for (int later = 1; later < std::ssize(clusters_); ++later) {
    const auto closest = std::ranges::max_element(likeness_[later]);
    best = std::max(best, {*closest, later, static_cast<int>(closest - likeness_[later].begin())});
  }
  const auto [likeness, gone, kept] = best;
  clusters_[kept].add(clusters_[gone]);
  clusters_.erase(clusters_.begin() + gone);
  likeness_.erase(likeness_.begin() + gone);
  for (int other = 0; other < std::ssize(clusters_); ++other) {
    if (other >= gone) likeness_[other].erase(likeness_[other].begin() + gone);
    if (other != kept)
      likeness_[std::max(other, kept)][std::min(other, kept)] = clusters_[kept].likeness(clusters_[other]);
  }
  for (Piece& piece : pieces_)
    piece.cluster = piece.cluster == gone ? kept : piece.cluster - (piece.cluster > gone ? 1 : 0);
}

std::vector<int> Diarizer::speakers_of_pieces(const Transcript& transcript, int count) const {
  std::set<std::optional<int>> channels;
  for (const Segment& segment : transcript.segments) channels.insert(segment.channel);
  const bool one_a_channel = (count == 0 || count == 2) && channels == std::set<std::optional<int>>{0, 1};
  const std::vector<int> groups = one_a_channel ? std::vector<int>() : group_voices(clusters_, count);
  std::vector<int> speakers;
  speakers.reserve(pieces_.size());
  for (const Piece& piece : pieces_)
    speakers.push_back(one_a_channel ? piece.channel.value_or(0) : piece.cluster >= 0 ? groups[piece.cluster] : -1);

  // A piece that is too short to tell goes with its nearest neighbour.
  const std::vector<int> told = speakers;
  for (std::int64_t at = 0; at < std::ssize(told); ++at) {
    std::pair nearest{Duration::max(), 0};
    for (std::int64_t other = std::max<std::int64_t>(at - 8, 0);
         told[at] < 0 && other < std::min(at + 8, std::ssize(told)); ++other) {
      if (told[other] >= 0)
        nearest = std::min(nearest, {distance_between(pieces_[other].span, pieces_[at].span.start), told[other]});
    }
    if (told[at] < 0) speakers[at] = nearest.second;
  }
  return speakers;
}

void Diarizer::label(Transcript& transcript, int count, std::span<const KnownVoice> known) const {
  const std::vector<int> speakers = speakers_of_pieces(transcript, count);
  std::vector<VoiceCluster> voices(speakers.empty() ? 0 : std::ranges::max(speakers) + 1);
  std::multimap<Duration, std::size_t> by_time;
  std::set<std::pair<int, int>> counted;
  for (std::size_t at = 0; at < pieces_.size(); ++at) {
    by_time.emplace(pieces_[at].span.start, at);
    const int cluster = pieces_[at].cluster;
    if (cluster >= 0 && counted.emplace(speakers[at], cluster).second) voices[speakers[at]].add(clusters_[cluster]);
  }
  std::vector<int> in_order;
  for (const auto& [time, at] : by_time) in_order.push_back(speakers[at]);
  const std::vector<std::string> names = name_speakers(voices, in_order, known);

  std::array<std::vector<SpeakerTurn>, 2> channels;
  for (const auto& [time, at] : by_time) {
    std::vector<SpeakerTurn>& turns = channels[pieces_[at].channel.value_or(0)];
    const SpeakerTurn turn{pieces_[at].span, names[speakers[at]]};
    if (turns.empty() || turns.back().speaker != turn.speaker || time - turns.back().span.end > pause_in_turn)
      turns.push_back(turn);
    turns.back().span.end = turn.span.end;
  }
  const std::array anyone{SpeakerTurn{.speaker = "A"}};
  std::vector<Segment> labelled;
  for (const Segment& segment : transcript.segments) {
    const std::vector<SpeakerTurn>& turns = channels[segment.channel.value_or(0)];
    add_by_speaker(segment, turns.empty() ? std::span<const SpeakerTurn>(anyone) : turns, labelled);
  }
  transcript.segments = std::move(labelled);
  std::ranges::merge(
      channels[0], channels[1], std::back_inserter(transcript.turns),
      [](const SpeakerTurn& first, const SpeakerTurn& second) { return first.span.start < second.span.start; });
}

std::vector<Segment> LiveDiarizer::label(std::span<const Segment> segments, std::span<const VoicePiece> pieces) {
  std::vector<SpeakerTurn> turns;
  for (const VoicePiece& piece : pieces) {
    if (piece.span.end > segments.front().start && piece.span.start < segments.back().end)
      turns.push_back({piece.span, identify(piece)});
  }
  if (turns.empty()) turns.push_back({.speaker = last_});
  std::vector<Segment> labelled;
  for (const Segment& segment : segments) add_by_speaker(segment, turns, labelled);
  return labelled;
}

const std::string& LiveDiarizer::identify(const VoicePiece& piece) {
  // A new speaker is for good, so it takes more evidence than in a file.
  constexpr Duration least_for_newcomer = 1200ms;
  constexpr float surely_another = same_speaker - 0.12F;
  if (!piece.voice) return last_;
  const auto likeness = [&](const Speaker& speaker) { return speaker.voice.likeness(*piece.voice); };
  auto best = std::ranges::max_element(speakers_, {}, likeness);
  const bool has_room = count_ == 0 || std::ssize(speakers_) < count_;
  if (best == speakers_.end() ||
      (has_room && piece.span.length() >= least_for_newcomer && likeness(*best) < surely_another)) {
    if (std::ssize(speakers_) == Request::most_speakers)
      speakers_.erase(std::ranges::min_element(speakers_, {}, &Speaker::heard));
    best = speakers_.insert(speakers_.end(), {letter_name(named_++), *piece.voice});
  } else if (piece.span.start + piece.span.length() / 2 > learnt_until_ && likeness(*best) >= surely_another) {
    best->voice.add(*piece.voice);
  }
  best->heard = learnt_until_ = piece.span.end;
  return last_ = best->name;
}

}  // namespace watchword::speech
