#include "cluster/remote_footage.hpp"

#include "base/http_client.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/url.hpp"

namespace watchword::cluster {
namespace {

using namespace std::chrono_literals;

/// A file's head is many small boxes.
constexpr std::uint64_t read_ahead = 16 << 10;

/// A node that has not answered is let be for this long, or each of its files would be waited for.
constexpr Duration shunned_for = 3s;

struct Piece {
  std::uint64_t offset = 0;
  std::string bytes;
  std::uint64_t file_size = 0;
};

class NodeFootage final : public archive::RemoteFootage, public std::enable_shared_from_this<NodeFootage> {
 public:
  explicit NodeFootage(std::shared_ptr<const Directory> directory) : directory_(std::move(directory)) {}

  std::vector<store::Recording> unfiled() const override {
    std::vector<store::Recording> all;
    for (const auto roster = directory_->roster(); const Node& node : roster->nodes) {
      if (node.id != directory_->self()) std::ranges::copy(node.report.unfiled, std::back_inserter(all));
    }
    return all;
  }

  archive::File open(const store::Recording& recording) const override {
    return archive::File(std::make_unique<Reader>(shared_from_this(), recording));
  }

  bool reaches(const std::string& id) const override {
    const auto roster = directory_->roster();
    const Node* node = roster->find(id);
    const std::scoped_lock lock(mutex_);
    return node != nullptr && node->is_running() &&
           (!failed_.contains(id) || mono_now() > failed_.at(id) + shunned_for);
  }

 private:
  class Reader final : public archive::File::Remote {
   public:
    Reader(std::shared_ptr<const NodeFootage> source, store::Recording recording)
        : source_(std::move(source)), recording_(std::move(recording)) {}

    std::uint64_t size() override {
      if (!last_) last_ = source_->fetch(recording_, 0, read_ahead);
      return last_->file_size;
    }

    std::string read(std::uint64_t offset, std::uint64_t count) override {
      std::string bytes;
      while (bytes.size() < count) {
        const std::uint64_t at = offset + bytes.size();
        const std::uint64_t wanted = count - bytes.size();
        if (!last_ || at < last_->offset || at >= last_->offset + last_->bytes.size()) {
          last_ = source_->fetch(recording_, at, std::clamp(wanted, read_ahead, most_footage_bytes));
        }
        if (last_->bytes.empty()) break;
        bytes.append(last_->bytes, at - last_->offset, wanted);
      }
      return bytes;
    }

   private:
    std::shared_ptr<const NodeFootage> source_;
    store::Recording recording_;
    std::optional<Piece> last_;
  };

  Piece fetch(const store::Recording& recording, std::uint64_t offset, std::uint64_t count) const {
    const auto roster = directory_->roster();
    const Node* node = roster->find(recording.node);
    const auto failure = [&](std::errc code) {
      return std::system_error(std::make_error_code(code),
                               formatted("footage on node \"{}\"", roster->name_of(recording.node)));
    };
    if (node == nullptr || !reaches(node->id)) throw failure(std::errc::host_unreachable);
    const std::string target = formatted("{}?camera={}&start={}&offset={}&count={}", footage_route,
                                         percent_encode(recording.camera), to_epoch_ms(recording.start), offset, count);
    HttpReply reply = get(*node, target);
    if (!reply.failure && reply.status == 200) {
      const std::uint64_t file_size = parse_integer(reply.headers[to_lower(file_size_header)]).value_or(0);
      return {offset, std::move(reply.body), file_size};
    }
    if (!reply.failure && reply.status == 404) throw failure(std::errc::no_such_file_or_directory);
    const std::scoped_lock lock(mutex_);
    failed_[node->id] = mono_now();
    throw failure(std::errc::host_unreachable);
  }

  HttpReply get(const Node& node, const std::string& target) const {
    thread_local HttpClient client;  // It keeps the connections open from one read to the next.
    return client.perform(
        {.url = formatted("https://{}{}", node.report.address.text(), target),
         .headers = {formatted("{}: {}", signature_header, directory_->signature({node.id, "GET", target}, {}))},
         .pinned_key = node.report.pin,
         .connect_limit = 2s,
         .time_limit = 8s,
         .max_reply_bytes = most_footage_bytes});
  }

  std::shared_ptr<const Directory> directory_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, MonoTime> failed_;
};

}  // namespace

std::shared_ptr<const archive::RemoteFootage> remote_footage(std::shared_ptr<const Directory> directory) {
  return std::make_shared<NodeFootage>(std::move(directory));
}

}  // namespace watchword::cluster
