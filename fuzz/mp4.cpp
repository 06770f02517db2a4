// The input is a recording. It is read as a repair and a clip read it, and made into a clip's head.
#include <fcntl.h>

#include "archive/format/footage_file.hpp"
#include "archive/format/sample_table.hpp"
#include "harness.hpp"

namespace watchword::fuzz {

void try_input(std::string_view input) {
  using namespace archive;
  const File file(as_file(input), O_RDONLY);
  const auto whole = read_footage(file, Depth::checksums);
  require(!whole || whole->bytes <= input.size());
  const auto footage = read_footage(file, Depth::index);
  if (!footage || footage->fragments.empty()) return;
  require(footage->recording().start == footage->label.start);
  std::array tables{SampleTable(SampleTable::Kind::video), SampleTable(SampleTable::Kind::sound)};
  std::uint64_t bytes = 0;
  for (const Fragment& fragment : footage->fragments) {
    for (const std::size_t track : {video_track, sound_track}) {
      for (const Sample& sample : fragment.samples.at(track)) {
        tables.at(track).add(footage->tracks.at(track), sample, footage->time_of(track, sample.decode_time), bytes);
        bytes += sample.bytes;
      }
    }
  }
  require(
      !movie_head(tables[video_track], tables[sound_track], footage->label.start.time_since_epoch(), bytes).empty());
}

}  // namespace watchword::fuzz
