#pragma once

#include "base/disk_budget.hpp"
#include "infer/file_handle.hpp"
#include "speech/service.hpp"
#include "speech/task.hpp"

namespace watchword::speech {

/// Writes an upload to a file that has no name. It enters the ledger when it is submitted, refused or abandoned.
class SpooledUpload final : public Upload {
 public:
  struct Contents {
    Door::Place place;
    infer::FileHandle file;
    DiskBudget::Claim claim;  ///< To be kept as long as the file.
  };

  SpooledUpload(Office& office, Door::Place place, std::filesystem::path folder,
                std::shared_ptr<DiskBudget> budget = nullptr);
  ~SpooledUpload() override;

  Result<> append(std::string_view bytes) override;

  /// Fails if an append did. The file is null if nothing was appended.
  Result<Contents> take();

 private:
  Result<> create();
  Result<> write(std::string_view bytes);
  std::unexpected<Error> disk_failure() const;

  Office& office_;
  std::filesystem::path folder_;
  std::shared_ptr<DiskBudget> budget_;
  Contents contents_;
  Result<> state_;
  bool taken_ = false;
};

}  // namespace watchword::speech
