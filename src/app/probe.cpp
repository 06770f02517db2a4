#include "camera/probe.hpp"

#include "app/commands.hpp"
#include "base/format.hpp"
#include "base/url.hpp"

namespace watchword::app {

Result<> probe(const Options& options) {
  const std::string shown = hide_url_password(options.inputs.front());
  const auto seen = camera::probe_source({options.inputs.front()});
  if (!seen) return fail(seen.error().fault, "{}: {}", shown, seen.error().message);

  print_line("Source:     {}\nCodec:      {}\nPicture:    {}x{}", shown, seen->codec, seen->picture.size().width,
             seen->picture.size().height);
  print_line("Rate:       {:.1f} fps, {:.0f} kbit/s, measured over {:.1f} s", seen->fps, seen->kbps,
             to_seconds(seen->watched));
  print_line("Keyframes:  {} {:.1f} s", seen->keyframe_interval ? "every" : "further apart than",
             to_seconds(seen->keyframe_interval.value_or(seen->watched)));
  print_line("Sound:      {}", seen->sound_codec.empty() ? "none" : seen->sound_codec);
  for (const std::string& advice : seen->advice) print_line("- {}", advice);
  return {};
}

}  // namespace watchword::app
