#pragma once

#include "base/disk_budget.hpp"
#include "infer/file_handle.hpp"
#include "speech/service/service.hpp"
#include "speech/service/task.hpp"

namespace watchword::speech {

/// Writes an upload to a file that has no name. It enters the ledger when it is submitted, refused or abandoned.
class SpooledUpload final : public Upload {
 public:
  struct Contents {
    Admission::Permit permit;
    infer::FileHandle file;
    DiskBudget::Claim claim;  ///< To be kept as long as the file.
  };

  SpooledUpload(Context& context, Admission::Permit permit, std::filesystem::path folder,
                std::shared_ptr<DiskBudget> budget = nullptr);
  ~SpooledUpload() override;

  Result<> append(std::string_view bytes) override;

  /// Fails if an append did. The file is null if nothing was appended.
  Result<Contents> take();

 private:
  Result<> create();
  Result<> write(std::string_view bytes);
  std::unexpected<Error> disk_failure() const;

  Context& context_;
  std::filesystem::path folder_;
  std::shared_ptr<DiskBudget> budget_;
  Contents contents_;
  Result<> state_;
  bool taken_ = false;
};

}  // namespace watchword::speech
