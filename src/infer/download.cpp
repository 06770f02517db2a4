#include "infer/download.hpp"

#include <curl/curl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <thread>

#include "base/text.hpp"
#include "infer/file_handle.hpp"

namespace watchword::infer {
namespace {

constexpr long connect_limit_seconds = 6;  // Outlasts one lost DNS query, which is sent again after five.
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
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_USERAGENT, "watchword");
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, request.url.starts_with("http:") ? "http,https" : "https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_CONNECTTIMEOUT, connect_limit_seconds);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Or giving up would wait for a name look-up that hangs.
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(request.max_bytes));
    set(CURLOPT_ERRORBUFFER, explanation_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    if (!request.token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
    }
    // The curl program reads these variables; the library does not.
    for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
      if (const std::string bundle = environment_variable(variable); !bundle.empty()) {
        set(CURLOPT_CAINFO, bundle.c_str());
        set(CURLOPT_PROXY_CAINFO, bundle.c_str());
      }
    }
    curl_multi_add_handle(multi_.get(), easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_.get(), easy_.get()); }

  Result<> run(std::stop_token stop) {
    auto last_data = std::chrono::steady_clock::now();
    for (int running = 1; running > 0;) {
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(stop_check_interval.count()), nullptr);
      if (stop.stop_requested()) return download_cancelled();
      const std::uint64_t before = bytes_;
      if (const CURLMcode code = curl_multi_perform(multi_.get(), &running); code != CURLM_OK) {
        return fail(Fault::internal, "{}", curl_multi_strerror(code));
      }
      if (bytes_ > before) {
        report_progress();
        last_data = std::chrono::steady_clock::now();
      } else if (running > 0 && std::chrono::steady_clock::now() - last_data > request_.stall_limit) {
        return fail(Fault::unavailable, "the server sent nothing for {} s", request_.stall_limit.count());
      }
    }
    int unread = 0;
    const CURLcode code = curl_multi_info_read(multi_.get(), &unread)->data.result;
    return code == CURLE_OK ? check_hash() : explain(code);
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    crypto_hash_sha256_update(&transfer.hash_, reinterpret_cast<const unsigned char*>(data), count);
    transfer.bytes_ += count;
    const std::size_t written = std::fwrite(data, 1, count, transfer.file_);
    if (written < count) transfer.write_error_ = last_system_error();
    return written;
  }

  void report_progress() const {
    curl_off_t total = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    if (request_.progress) request_.progress(bytes_, std::max<curl_off_t>(0, total));
  }

  Result<> check_hash() {
    std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
    crypto_hash_sha256_final(&hash_, digest.data());
    std::array<char, 2 * crypto_hash_sha256_BYTES + 1> digits{};
    const std::string_view actual = sodium_bin2hex(digits.data(), digits.size(), digest.data(), digest.size());
    if (request_.sha256.empty() || actual == request_.sha256) return {};
    return fail(Fault::unavailable, "what arrived has the SHA-256 checksum {}, not {}", actual, request_.sha256);
  }

  Result<> explain(CURLcode code) const {
    if (!write_error_.empty()) return cannot_write(path_, write_error_);
    if (code == CURLE_FILESIZE_EXCEEDED) {
      return fail(Fault::too_large, "the file is larger than the {} bytes expected", request_.max_bytes);
    }
    if (code == CURLE_HTTP_RETURNED_ERROR) {
      long status = 0;
      curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
      return fail(status == 404 ? Fault::not_found : Fault::unavailable, "the server answered {}{}", status,
                  status == 401 || status == 403 ? request_.refusal_hint : "");
    }
    const std::string_view cause = explanation_.front() == '\0' ? curl_easy_strerror(code) : explanation_.data();
    const std::string_view hint =
        code == CURLE_PEER_FAILED_VERIFICATION ? " (SSL_CERT_FILE names the certificates to trust)" : "";
    return fail(Fault::unavailable, "{}{}", trim(cause), hint);
  }

  const Download& request_;
  std::FILE* file_;
  std::filesystem::path path_;
  crypto_hash_sha256_state hash_{};
  std::uint64_t bytes_ = 0;
  std::string write_error_;
  std::array<char, CURL_ERROR_SIZE> explanation_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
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

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : std::string(trim(value));
}

}  // namespace watchword::infer
