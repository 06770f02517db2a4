#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "base/format.hpp"

namespace watchword::testing {

/// An HTTP server on loopback for unit tests. It serves one connection at a time, and keeps each request's head.
class TestServer {
 public:
  struct Reply {
    std::string bytes;
    bool hang = false;  ///< Then say nothing more, until the client leaves.
  };

  static Reply ok(const std::string& body) {
    return {formatted("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", body.size(), body)};
  }
  static Reply redirect(const std::string& to) {
    return {formatted("HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: {}\r\n\r\n", to)};
  }

  explicit TestServer(Reply reply) : reply_(std::move(reply)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    if (bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0) throw std::runtime_error("cannot listen");
    getsockname(listener_, generic, &size);
    url_ = formatted("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::jthread([this] {
      for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client)) serve(client);
    });
  }
  TestServer(const TestServer&) = delete;
  TestServer& operator=(const TestServer&) = delete;
  ~TestServer() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }

  std::vector<std::string> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  void serve(int client) {
    std::string head;
    char byte = 0;
    while (!head.ends_with("\r\n\r\n") && read(client, &byte, 1) == 1) head += byte;
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(head);
    }
    send(client, reply_.bytes.data(), reply_.bytes.size(), MSG_NOSIGNAL);
    while (reply_.hang && read(client, &byte, 1) == 1) {
    }
  }

  Reply reply_;
  int listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

}  // namespace watchword::testing
