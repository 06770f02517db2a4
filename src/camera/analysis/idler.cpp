#include "camera/analysis/idler.hpp"

#include "base/log.hpp"

namespace watchword::camera {
namespace {

using namespace std::chrono_literals;

constexpr Duration calm_before_idling = 3s;
constexpr Duration longest_awake_for_nothing = 2min;
constexpr Duration sound_spell = 30s;
constexpr Duration longest_hold = Idler::max_keyframe_interval + 2s;
constexpr Duration longest_catch_up = 8s;
constexpr Duration caught_up_within = 150ms;
constexpr Duration least_keyframe_gap = 950ms;
constexpr Duration idle_sweep_interval = 2min;

}  // namespace

Idler::Idler(std::string camera, sched::Executor& decoding, sched::Executor& sampling, Outputs outputs)
    : camera_(std::move(camera)),
      outputs_(std::move(outputs)),
      packets_(
          decoding, [this](const Input& input, std::stop_token) { return decode(input); }, outputs_.problem),
      samples_(sampling, [this](const Sample& sample, std::stop_token) { return look_at(sample); }, outputs_.problem) {}

std::size_t Idler::add(const media::Packet& packet, std::uint64_t stream, const config::Vision* settings) {
  const std::scoped_lock lock(mutex_);
  newest_ = packet.time;
  if (spell_) {
    const sched::Backlog held = packets_.backlog();
    if (settings == nullptr)
      end_spell("every frame is wanted");
    else if (packet.format != spell_->format)
      end_spell("its format has changed");
    else if (packet.time - last_keyframe_.value_or(packet.time) > max_keyframe_interval)
      end_spell("a keyframe is late");
    else if (held.age > longest_hold || held.bytes + packet.bytes > max_backlog_bytes * 3 / 4)
      end_spell("too much waits");
  }
  if (packet.keyframe && may_idle_from(packet) && settings != nullptr) {
    spell_ = std::make_shared<Spell>(*settings, packet.format, packet.time, alarm_is_false_);
    decoder_ = std::make_shared<media::Decoder>();
    packets_.hold();
  }
  const std::size_t lost = packets_.offer({packet, stream, decoder_}, packet.bytes,
                                          [&](const sched::Backlog& backlog) { return admit(packet, backlog); });
  if (!spell_) {
    packets_.release();
  } else if (spell_->plan.takes(packet)) {
    // The bounds on the packets that wait are the bounds on these too.
    samples_.offer({packet, stream, spell_}, 0, [](const sched::Backlog&) { return sched::Admission::append; });
  }
  return lost;
}

bool Idler::may_idle_from(const media::Packet& keyframe) {
  const std::optional<MediaTime> before = std::exchange(last_keyframe_, keyframe.time);
  return !spell_ && !catching_up_since_ && before && keyframe.time - *before <= max_keyframe_interval && calm_since_ &&
         judged_ - *calm_since_ >= calm_before_idling && judged_ - woken_ >= least_awake_ &&
         media::Sampler::takes(*keyframe.format) && packets_.backlog().count == 0;
}

sched::Admission Idler::admit(const media::Packet& packet, const sched::Backlog& backlog) {
  const bool full = backlog.count > 0 && backlog.bytes + packet.bytes > max_backlog_bytes;
  const bool excused = spell_ || (catching_up_since_ && mono_now() - *catching_up_since_ < longest_catch_up);
  const bool behind = full || (!excused && backlog.age > max_backlog_age);
  skipping_ = !packet.keyframe && (skipping_ || behind);
  if (skipping_) return sched::Admission::refuse;
  return behind ? sched::Admission::evict : sched::Admission::append;
}

sched::Verdict Idler::decode(const Input& input) {
  std::unique_lock lock(mutex_);
  if (catching_up_since_ && packets_.backlog().count == 0 && mono_now() - input.packet.arrival < caught_up_within)
    catching_up_since_.reset();
  lock.unlock();
  return outputs_.decode(input);
}

sched::Verdict Idler::look_at(const Sample& sample) {
  const media::Packet& packet = sample.packet;
  Spell& spell = *sample.spell;
  const bool is_wanted = outputs_.wants_every_frame();
  const auto frame = spell.sampler.decode(packet);
  const bool unchanged = frame && is_unchanged(sample, *frame);
  const bool is_shown =
      unchanged && packet.keyframe && (!spell.shown || packet.time - *spell.shown >= least_keyframe_gap);
  const bool is_as_swept = is_shown && stillness_.is_as_marked();
  {
    const std::scoped_lock lock(mutex_);
    if (spell_ != sample.spell) return sched::Verdict::stale;
    if (!unchanged || is_wanted) {
      end_spell(unchanged ? "every frame is wanted" : frame ? "its picture has changed" : frame.error().message);
      alarm_is_false_ = !unchanged;  // Until the analysis finds something.
      return sched::Verdict::completed;
    }
    if (is_shown) picture_is_swept_ = is_as_swept;
    if (packet.keyframe)
      packets_.replace_while([&](const Input& held) { return held.packet.decode_time < packet.decode_time; });
  }
  if (!is_shown) {
    outputs_.still(packet.time);
    return sched::Verdict::completed;
  }
  spell.shown = packet.time;
  if (!outputs_.keyframe(*frame, sample.stream)) wake("its size has changed");
  return sched::Verdict::completed;
}

bool Idler::is_unchanged(const Sample& sample, const media::Frame& frame) {
  const Spell& spell = *sample.spell;
  if (sample.packet.keyframe) {
    std::unique_lock lock(mutex_);
    const bool was_swept = std::exchange(sweep_is_taken_, false);
    lock.unlock();
    if (was_swept) stillness_.mark();
  }
  if (sample.packet.time == spell.began) {
    const bool explained = !spell.follows_false_alarm || stillness_.excuse_change();
    stillness_.begin(spell.settings);
    const std::scoped_lock lock(mutex_);
    if (!explained) least_awake_ = std::min(2 * std::max(least_awake_, calm_before_idling), longest_awake_for_nothing);
  }
  if (!sample.packet.keyframe) {
    const bool blank = media::Sampler::draws_on_blank(*spell.format);
    return stillness_.holds_at_sample(frame, blank ? std::optional(media::Sampler::blank_level) : std::nullopt);
  }
  return stillness_.holds_at_keyframe(frame);
}

void Idler::end_spell(std::string_view reason) {
  if (!spell_) return;
  log::debug("camera \"{}\" stops idling: {}", camera_, reason);
  if (newest_ - spell_->began > sound_spell) least_awake_ = {};
  spell_.reset();
  samples_.clear();
  alarm_is_false_ = false;
  woken_ = newest_;
  least_awake_ = std::max(least_awake_, calm_before_idling);
  catching_up_since_ = mono_now();
  packets_.release();
}

void Idler::judge(MediaTime time, bool calm) {
  const std::scoped_lock lock(mutex_);
  judged_ = time;
  if (calm) {
    if (!calm_since_) calm_since_ = time;
    return;
  }
  end_spell("something moves");
  calm_since_.reset();
  alarm_is_false_ = false;
}

void Idler::wake(std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  end_spell(reason);
  calm_since_.reset();
}

void Idler::pause() {
  const std::scoped_lock lock(mutex_);
  if (catching_up_since_) packets_.hold();
}

void Idler::resume() {
  const std::scoped_lock lock(mutex_);
  if (!spell_) packets_.release();
}

bool Idler::is_idle() const {
  const std::scoped_lock lock(mutex_);
  return spell_ != nullptr;
}

bool Idler::is_catching_up() const {
  const std::scoped_lock lock(mutex_);
  return catching_up_since_.has_value();
}

bool Idler::take_sweep(MediaTime time) {
  const std::scoped_lock lock(mutex_);
  if (spell_ && picture_is_swept_ && time - swept_ < idle_sweep_interval) return false;
  sweep_is_taken_ = sweep_is_taken_ || spell_ != nullptr;
  swept_ = time;
  return true;
}

void Idler::end_stream() {
  const std::scoped_lock lock(mutex_);
  packets_.clear();
  end_spell("its stream has ended");
  decoder_ = std::make_shared<media::Decoder>();
  catching_up_since_.reset();
  last_keyframe_.reset();
  calm_since_.reset();
  least_awake_ = {};
}

void Idler::cancel() {
  samples_.cancel();
  packets_.cancel();
}

}  // namespace watchword::camera
