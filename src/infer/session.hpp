#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "infer/buffer.hpp"
#include "infer/device.hpp"
#include "infer/graph.hpp"
#include "infer/tensor.hpp"

namespace watchword::infer {

/// A model, ready to run in ONNX Runtime. run() may be called on many threads at once, and keeps no memory between
/// calls. `threads` is for one run: 1 is the calling thread alone; more adds helpers that sleep while idle.
/// A model for a GPU is refused if the runtime would leave its heavy operators to the CPU, and lighter ones are logged.
class Session {
 public:
  static Result<Session> open(const std::filesystem::path& file, int threads = 1, Device device = Device::cpu);
  /// From the content of an ONNX file.
  static Result<Session> parse(std::string_view model, int threads = 1, Device device = Device::cpu);
  static Result<Session> build(Graph graph, int threads = 1, std::stop_token stop = {}, Device device = Device::cpu);

  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  const std::vector<Port>& inputs() const;
  const std::vector<Port>& outputs() const;
  std::optional<std::string> metadata(const std::string& key) const;

  /// Takes a tensor for each of inputs() and gives one for each of outputs(). Where the model uses float16, the
  /// caller gives and gets float32. After `stop`, fails as cancelled once the operator in hand has finished.
  Result<std::vector<Tensor>> run(std::span<const Tensor> inputs, std::stop_token stop = {}) const;

  /// The same, into the caller's memory. That may be an input's too, for an operator that updates a cache in place.
  Result<> run_into(std::span<const Tensor> inputs, std::span<const Destination> outputs,
                    std::stop_token stop = {}) const;

  /// In the memory of the model's device. It must not outlive the session.
  Result<Buffer> allocate(std::size_t count, ElementType type) const;

 private:
  struct State;
  explicit Session(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// Gives the system the memory that the heap has kept from finished runs. The next run is a little slower for it.
void return_free_memory();

}  // namespace watchword::infer
