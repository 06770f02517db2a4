#pragma once

#include "archive/remote_footage.hpp"
#include "cluster/directory.hpp"

namespace watchword::cluster {

/// A node answers this with `count` bytes of a recording from `offset` on, and the file's size in the header.
inline constexpr std::string_view footage_route = "/node/footage";
inline constexpr std::string_view file_size_header = "X-File-Size";
inline constexpr std::uint64_t most_footage_bytes = std::uint64_t{4} << 20;

/// Reads other nodes' recordings over HTTP. A clip is put together by the node that is asked, so it may span several.
std::shared_ptr<const archive::RemoteFootage> remote_footage(std::shared_ptr<const Directory> directory);

}  // namespace watchword::cluster
