#include "camera/probe.hpp"

#include "app/commands.hpp"
#include "base/format.hpp"
#include "base/url.hpp"

namespace watchword::app {
namespace {

/// With the name that a camera's own settings page uses.
std::string plain_name(const std::string& codec) {
  static const std::map<std::string, std::string> names{
      {"h264", "H.264"},       {"hevc", "H.265"},         {"pcm_alaw", "G.711A"}, {"pcm_mulaw", "G.711U"},
      {"adpcm_g726", "G.726"}, {"adpcm_g726le", "G.726"}, {"adpcm_g722", "G.722"}};
  return names.contains(codec) ? formatted("{} ({})", codec, names.at(codec)) : codec;
}

}  // namespace

Result<> probe(const Options& options) {
  const std::string shown = hide_url_password(options.inputs.front());
  const auto seen = camera::probe_source({options.inputs.front()});
  if (!seen) return fail(seen.error().fault, "{}: {}", shown, seen.error().message);

  print_line("Source:     {}\nCodec:      {}\nPicture:    {}x{}", shown, plain_name(seen->codec),
             seen->picture.size().width, seen->picture.size().height);
  print_line("Rate:       {:.1f} fps, {:.0f} kbit/s, measured over {:.1f} s", seen->fps, seen->kbps,
             to_seconds(seen->watched));
  print_line("Keyframes:  {} {:.1f} s", seen->keyframe_interval ? "every" : "further apart than",
             to_seconds(seen->keyframe_interval.value_or(seen->watched)));
  print_line("Sound:      {}", seen->sound_codec.empty() ? "none" : plain_name(seen->sound_codec));
  for (const std::string& advice : seen->advice) print_line("- {}", advice);
  if (seen->advice.empty()) print_line("Nothing needs changing.");
  return {};
}

}  // namespace watchword::app
