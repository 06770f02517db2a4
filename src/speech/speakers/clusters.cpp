#include "speech/speakers/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace watchword::speech {
namespace {

/// A piece of this many seconds gives a voiceprint that is half voice and half chance.
constexpr float half_reliable_seconds = 1.0F;

/// Less speech than this makes no speaker, unless the count asks for one.
constexpr float least_speaker_seconds = 1.5F;

/// Joins clusters two at a time, the most alike first.
class Grouping {
 public:
  explicit Grouping(std::vector<VoiceCluster> clusters) : clusters_(std::move(clusters)), owners_(clusters_.size()) {
    std::iota(owners_.begin(), owners_.end(), 0);
    live_ = owners_;
    likeness_.resize(live_.size(), std::vector<float>(live_.size()));
    for (const int index : live_) measure(index);
  }

  /// Joins clusters of at least `seconds`, until `count` are left or none are as alike as `least`.
  void join(float seconds, std::size_t count, float least) {
    for (std::vector<int> large = having(seconds); large.size() > count; large = having(seconds)) {
      std::tuple best{least, -1, -1};
      for (const int first : large) {
        for (const int second : large) {
          if (first < second) best = std::max(best, {likeness_[first][second], first, second});
        }
      }
      if (std::get<1>(best) < 0) return;
      merge(std::get<1>(best), std::get<2>(best));
    }
  }

  /// Gives each smaller cluster to the larger one that it is most like, if they are as alike as `least`.
  void absorb(float seconds, float least) {
    const std::vector<int> large = having(seconds);
    for (const int index : std::vector(live_)) {
      if (large.empty() || std::ranges::contains(large, index)) continue;
      const int nearest = std::ranges::max(large, {}, [&](int other) { return likeness_[index][other]; });
      if (likeness_[index][nearest] >= least) merge(nearest, index);
    }
  }

  std::vector<int> having(float seconds) const {
    std::vector<int> found;
    std::ranges::copy_if(live_, std::back_inserter(found),
                         [&](int index) { return clusters_[index].seconds() >= seconds; });
    return found;
  }

  std::vector<int> speakers() const {
    std::vector<int> found = owners_;
    for (int& owner : found) owner = static_cast<int>(std::ranges::find(live_, owner) - live_.begin());
    return found;
  }

 private:
  void measure(int index) {
    for (const int other : live_)
      likeness_[index][other] = likeness_[other][index] = clusters_[index].likeness(clusters_[other]);
  }

  void merge(int kept, int gone) {
    clusters_[kept].add(clusters_[gone]);
    std::erase(live_, gone);
    std::ranges::replace(owners_, gone, kept);
    measure(kept);
  }

  std::vector<VoiceCluster> clusters_;
  std::vector<int> owners_;
  std::vector<int> live_;
  std::vector<std::vector<float>> likeness_;
};

}  // namespace

VoiceCluster::VoiceCluster(Voiceprint print, float seconds)
    : sum_(std::move(print)), seconds_(seconds), squared_seconds_(seconds * seconds) {
  for (float& value : sum_) value *= seconds;
  measure();
}

void VoiceCluster::add(const VoiceCluster& other) {
  sum_.resize(other.sum_.size());
  std::ranges::transform(sum_, other.sum_, sum_.begin(), std::plus());
  seconds_ += other.seconds_;
  squared_seconds_ += other.squared_seconds_;
  measure();
}

/// While there are few pairs of pieces, it leans on what is usual for their length.
void VoiceCluster::measure() {
  constexpr float usual_weight = 8;
  const float length = squared_seconds_ / seconds_;
  const float usual = length / (length + half_reliable_seconds);
  const float products = std::transform_reduce(sum_.begin(), sum_.end(), sum_.begin(), 0.0F) - squared_seconds_;
  coherence_ =
      std::max(0.05F, (products + usual_weight * usual) / (seconds_ * seconds_ - squared_seconds_ + usual_weight));
}

float VoiceCluster::likeness(const VoiceCluster& other) const {
  const float mean =
      std::transform_reduce(sum_.begin(), sum_.end(), other.sum_.begin(), 0.0F) / (seconds_ * other.seconds_);
  return mean / std::sqrt(coherence_ * other.coherence_);
}

std::vector<int> group_voices(std::vector<VoiceCluster> clusters, int count) {
  float total = 0;
  for (const VoiceCluster& cluster : clusters) total += cluster.seconds();
  // In hours of talk, laughs and coughs add up to more than a few words do.
  const float least_seconds = std::max(least_speaker_seconds, std::min(total / 300, 10.0F));
  Grouping grouping(clusters);
  grouping.join(0, 1, same_speaker);
  if (count > 0 && std::ssize(grouping.having(least_seconds)) < count) {
    // They are more alike than most, so the joining stops sooner: at the last moment at which there are enough.
    for (int step = 0; step < 19 && std::ssize(grouping.having(least_seconds)) < count; ++step) {
      grouping = Grouping(clusters);
      grouping.join(0, 1, same_speaker + 0.025F * static_cast<float>(step));
    }
  }
  if (std::ssize(grouping.having(least_seconds)) < std::max(count, 1)) {
    grouping = Grouping(std::move(clusters));
    grouping.join(0, std::max(count, 1), -2);
    return grouping.speakers();
  }
  if (count > 0) grouping.join(least_seconds, count, -2);
  // A few seconds tell little, so they must differ more to be someone else.
  if (count == 0) grouping.absorb(3 * least_seconds, same_speaker - 0.15F);
  grouping.absorb(least_seconds, -2);
  return grouping.speakers();
}

}  // namespace watchword::speech
