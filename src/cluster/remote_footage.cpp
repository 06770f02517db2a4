#include "cluster/remote_footage.hpp"

#include <curl/curl.h>

#include "base/number.hpp"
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

std::size_t append_reply(char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
  std::string& text = *static_cast<std::string*>(into);
  return text.append(bytes, count).size() > most_footage_bytes ? 0 : count;
}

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
    Piece piece{offset};
    const long status = get(*node, target, piece);
    if (status == 200) return piece;
    if (status == 404) throw failure(std::errc::no_such_file_or_directory);
    const std::scoped_lock lock(mutex_);
    failed_[node->id] = mono_now();
    throw failure(std::errc::host_unreachable);
  }

  /// Gives the status, or zero.
  long get(const Node& node, const std::string& target, Piece& piece) const {
    // It keeps the connections open from one read to the next.
    thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
    CURL* easy = handle.get();
    const Report& report = node.report;
    const std::string url = formatted("https://{}{}", report.address.text(), target);
    const std::string signature =
        formatted("{}: {}", signature_header, directory_->signature({node.id, "GET", target}, {}));
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        curl_slist_append(nullptr, signature.c_str()), curl_slist_free_all);
    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 2L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, 8L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(easy, CURLOPT_PINNEDPUBLICKEY, ("sha256//" + report.pin).c_str());
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, append_reply);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &piece.bytes);
    if (curl_easy_perform(easy) != CURLE_OK) return 0;
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_header* size = nullptr;
    if (curl_easy_header(easy, std::string(file_size_header).c_str(), 0, CURLH_HEADER, -1, &size) == CURLHE_OK) {
      piece.file_size = parse_integer(size->value).value_or(0);
    }
    return status;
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
