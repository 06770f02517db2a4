#include "store/node_id.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <random>

namespace watchword::store {
namespace {

constexpr std::string_view node_id_name = "node.id";

}  // namespace

std::string read_node_id(const std::filesystem::path& folder) {
  std::string id;
  std::ifstream(folder / node_id_name) >> id;
  return id;
}

Result<std::string> establish_node_id(const std::filesystem::path& folder) {
  if (std::string known = read_node_id(folder); !known.empty()) return known;
  const std::filesystem::path file = folder / node_id_name;
  std::string id = random_id();
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_SYNC | O_CLOEXEC, 0600);
  const bool written = descriptor >= 0 && write(descriptor, id.data(), id.size()) == std::ssize(id);
  const std::string cause = std::generic_category().message(errno);
  if (descriptor >= 0) close(descriptor);
  if (!written) return fail(Fault::unavailable, "cannot write {}: {}", file.string(), cause);
  return id;
}

std::string random_id() {
  std::random_device random;
  return formatted("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace watchword::store
