#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/format.hpp"
#include "base/testing.hpp"

/// Helpers for unit tests only.
namespace watchword::testing {

/// A PostgreSQL server on a socket of its own, for as long as this lives.
class TestPostgres {
 public:
  TestPostgres() {
    server_ = spawn({WATCHWORD_SOURCE_DIR "/scripts/postgres.sh", folder_.path()});
    while (!succeeds({"pg_isready", "-q", "-d", url_of("postgres")})) {
      if (waitpid(server_, nullptr, WNOHANG) != 0) throw std::runtime_error("PostgreSQL did not start");
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
  TestPostgres(const TestPostgres&) = delete;
  TestPostgres& operator=(const TestPostgres&) = delete;
  ~TestPostgres() {
    kill(server_, SIGQUIT);
    waitpid(server_, nullptr, 0);
  }

  /// Gives the URL of a new, empty database.
  std::string create() {
    const std::string name = formatted("store{}", ++created_);
    run(url_of("postgres"), "CREATE DATABASE " + name);
    return url_of(name);
  }

  static void run(const std::string& url, const std::string& sql) {
    if (!succeeds({"psql", "-Xq", url, "-c", sql})) throw std::runtime_error(sql);
  }

 private:
  std::string url_of(const std::string& name) const {
    return formatted("postgresql:///{}?user=watchword&host={}", name, folder_.path().string());
  }

  static pid_t spawn(std::vector<std::string> words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    pid_t child = 0;
    if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0)
      throw std::runtime_error("cannot run " + words[0]);
    return child;
  }

  static bool succeeds(std::vector<std::string> words) {
    int status = 1;
    waitpid(spawn(std::move(words)), &status, 0);
    return status == 0;
  }

  TemporaryFolder folder_;
  pid_t server_ = 0;
  int created_ = 0;
};

}  // namespace watchword::testing
