#include "speech/service/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.hpp"

namespace watchword::speech {

SpooledUpload::SpooledUpload(Context& context, Admission::Permit permit, std::filesystem::path folder,
                             std::shared_ptr<DiskBudget> budget)
    : context_(context), folder_(std::move(folder)), budget_(std::move(budget)), contents_{std::move(permit)} {}

SpooledUpload::~SpooledUpload() {
  // Freeing a large file's blocks takes time, and this may be a network thread.
  if (contents_.file)
    context_.disk.post([claim = std::move(contents_.claim), file = std::move(contents_.file)]() noexcept {});
  if (taken_ || !state_) return;
  context_.files.accept();
  context_.files.drop(sched::Dropped::cancelled);
}

Result<> SpooledUpload::append(std::string_view bytes) {
  if (!state_) return state_;
  state_ = contents_.permit.reserve(bytes.size())
               .and_then([&] { return budget_ ? budget_->grow(contents_.claim, bytes.size()) : Result<>(); })
               .and_then([&] { return create(); })
               .and_then([&] { return write(bytes); });
  if (!state_) context_.files.refuse();
  return state_;
}

Result<SpooledUpload::Contents> SpooledUpload::take() {
  taken_ = true;
  return state_.transform([&] { return std::move(contents_); });
}

Result<> SpooledUpload::create() {
  if (contents_.file) return {};
  std::error_code shown_below;
  std::filesystem::create_directories(folder_, shown_below);
  // Not O_TMPFILE, which network and container file systems may lack.
  std::string name = folder_ / "upload-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return disk_failure();
  unlink(name.c_str());
  contents_.file.reset(fdopen(descriptor, "r+b"));
  if (contents_.file) return {};
  close(descriptor);
  return disk_failure();
}

Result<> SpooledUpload::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fileno(contents_.file.get()), bytes.data(), bytes.size());
    if (written < 0) return disk_failure();
    bytes.remove_prefix(written);
  }
  context_.health.worked(Health::Part::spool);
  return {};
}

std::unexpected<Error> SpooledUpload::disk_failure() const {
  const bool full = errno == ENOSPC || errno == EDQUOT;
  const std::string cause = infer::last_system_error();
  context_.health.failed(Health::Part::spool, cause);
  log::warning("an upload could not be written to {}: {}", folder_.string(), cause);
  if (full) return fail(Fault::overloaded, "the disk for uploads is full; try again later");
  return fail(Fault::unavailable, "the upload could not be stored: {}", cause);
}

}  // namespace watchword::speech
