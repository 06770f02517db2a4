#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/certificate_check.hpp"

namespace watchword::store {
class Database;
}

namespace watchword::access {

/// The certificate that each camera's address must show: the first that it showed, or the last that an authority
/// vouched for. Connections go by a copy in memory, and a thread stores what they learn, so none waits on the database.
/// Safe on any thread.
class CertificatePins {
 public:
  static constexpr std::size_t most_addresses = 10'000;

  struct Pin {
    std::string fingerprint;
    std::string offered;  ///< Another that it showed last time, and that was refused. Or empty.

    bool operator==(const Pin&) const = default;
  };
  using Pins = std::map<std::string, Pin>;

  /// Holds none until refresh().
  explicit CertificatePins(store::Database& database);

  /// It must not be called once this is gone.
  Trust trust() { return std::bind_front(&CertificatePins::verify, this); }

  /// Stores what is new here, and takes up what other processes have stored. Waits on the database.
  Result<> refresh();

  /// Pins a refused certificate at each address that offers it. Waits on the database.
  Result<> accept(std::string_view fingerprint);

  Pins pins() const;

 private:
  using Edit = std::function<Result<>(Pins&)>;

  /// For each address, the last that was accepted and then the last that was refused.
  using Sightings = std::map<std::pair<std::string, bool>, Certificate>;

  Result<> verify(const Certificate& shown);
  Result<> exchange_with_database(const Edit& edit);
  void keep_storing(const std::stop_token& stop);

  store::Database& database_;
  std::mutex database_mutex_;  ///< Keeps older pins from replacing newer.
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  Pins pins_;
  Sightings unstored_;
  std::jthread thread_;
};

}  // namespace watchword::access
