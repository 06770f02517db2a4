#include "infer/download.hpp"

#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <thread>

#include "base/http_client.hpp"
#include "infer/file_handle.hpp"

namespace watchword::infer {
namespace {

constexpr std::chrono::seconds connect_limit{6};  // Outlasts one lost DNS query, which is sent again after five.
constexpr std::chrono::milliseconds stop_check_interval{50};

std::unexpected<Error> download_cancelled() { return fail(Fault::cancelled, "the download was cancelled"); }

std::unexpected<Error> cannot_write(const std::filesystem::path& file, const std::string& cause = last_system_error()) {
  return fail(Fault::unavailable, "cannot write {}: {}", file.string(), cause);
}

/// One HTTP request, written to an open file and hashed on the way.
class Transfer {
 public:
  Transfer(const Download& request, std::FILE* file, std::filesystem::path path)
      : request_(request), file_(file), path_(std::move(path)) {
    crypto_hash_sha256_init(&hash_);
  }

  Result<> run(const std::stop_token& stop) {
    std::optional<HttpReply> reply;
    HttpClient client;
    client.start({.url = request_.url,
                  .bearer_token = request_.token,
                  .follow_redirects = true,
                  .use_proxy = true,
                  .authorities = request_.authorities,
                  .connect_limit = connect_limit,
                  .max_reply_bytes = request_.max_bytes,
                  .receive = std::bind_front(&Transfer::receive, this)},
                 [&](HttpReply ended) { reply = std::move(ended); });
    for (MonoTime last_data = mono_now(); !reply;) {
      if (stop.stop_requested()) return download_cancelled();
      const std::uint64_t before = bytes_;
      client.run(stop_check_interval);
      if (bytes_ > before) {
        if (request_.progress) request_.progress(bytes_, total_);
        last_data = mono_now();
      } else if (!reply && mono_now() - last_data > request_.stall_limit) {
        return fail(Fault::unavailable, "the server sent nothing for {} s", request_.stall_limit.count());
      }
    }
    return reply->failure ? explain(*reply) : check_hash();
  }

 private:
  bool receive(std::string_view piece, std::uint64_t total) {
    crypto_hash_sha256_update(&hash_, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
    bytes_ += piece.size();
    total_ = total;
    if (std::fwrite(piece.data(), 1, piece.size(), file_) < piece.size()) write_error_ = last_system_error();
    return write_error_.empty();
  }

  Result<> check_hash() {
    std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
    crypto_hash_sha256_final(&hash_, digest.data());
    std::array<char, 2 * crypto_hash_sha256_BYTES + 1> digits{};
    const std::string_view actual = sodium_bin2hex(digits.data(), digits.size(), digest.data(), digest.size());
    if (request_.sha256.empty() || actual == request_.sha256) return {};
    return fail(Fault::unavailable, "what arrived has the SHA-256 checksum {}, not {}", actual, request_.sha256);
  }

  Result<> explain(const HttpReply& reply) const {
    if (!write_error_.empty()) return cannot_write(path_, write_error_);
    if (const long status = reply.status; status >= 400) {
      return fail(status == 404 ? Fault::not_found : Fault::unavailable, "the server answered {}{}", status,
                  status == 401 || status == 403 ? request_.refusal_hint : "");
    }
    if (reply.failure == HttpFailure::too_large) {
      return fail(Fault::too_large, "the file is larger than the {} bytes expected", request_.max_bytes);
    }
    return fail(Fault::unavailable, "{}", reply.cause);
  }

  const Download& request_;
  std::FILE* file_;
  std::filesystem::path path_;
  crypto_hash_sha256_state hash_{};
  std::uint64_t bytes_ = 0;
  std::uint64_t total_ = 0;
  std::string write_error_;
};

/// The lock lasts as long as the handle, or the process if that dies first.
Result<FileHandle> lock_file(const std::filesystem::path& file, std::stop_token stop) {
  FileHandle handle = open_file(file, "ae");
  if (!handle) return cannot_write(file);
  while (flock(fileno(handle.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return cannot_write(file);
    if (stop.stop_requested()) return download_cancelled();
    std::this_thread::sleep_for(stop_check_interval);
  }
  return handle;
}

Result<> download_through(const Download& request, const std::filesystem::path& partial,
                          const std::filesystem::path& file, std::stop_token stop) {
  const FileHandle handle = open_file(partial, "we");
  if (!handle) return cannot_write(partial);
  if (auto done = Transfer(request, handle.get(), partial).run(stop); !done) return done;
  if (std::fflush(handle.get()) != 0 || fsync(fileno(handle.get())) != 0) return cannot_write(partial);
  if (std::rename(partial.c_str(), file.c_str()) != 0) return cannot_write(file);
  return {};
}

}  // namespace

Result<> download(const Download& request, const std::filesystem::path& file, std::stop_token stop) {
  const std::filesystem::path folder = file.parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return cannot_write(folder, error.message());

  const std::string hidden = folder / ("." + file.filename().string());
  const auto lock = lock_file(hidden + ".lock", stop);
  if (!lock) return std::unexpected(lock.error());
  if (std::filesystem::is_regular_file(file, error)) return {};

  auto done = download_through(request, hidden + ".part", file, stop);
  if (!done) std::filesystem::remove(hidden + ".part", error);
  return done;
}

}  // namespace watchword::infer
