#include "infer/session.hpp"

#include <dlfcn.h>
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "infer/fallback.hpp"
#include "infer/model_size.hpp"

// jemalloc's. Weak, because only the server links it and the tests do not.
extern "C" [[gnu::weak]] int mallctl(const char*, void*, std::size_t*, void*, std::size_t);

namespace watchword::infer {
namespace {

struct RuntimeType {
  ElementType ours;
  ONNXTensorElementDataType theirs;
};

constexpr std::array<RuntimeType, 8> runtime_types{{
    {ElementType::float32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT},
    {ElementType::float16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16},
    {ElementType::int8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8},
    {ElementType::uint8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8},
    {ElementType::int16, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16},
    {ElementType::int32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32},
    {ElementType::int64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64},
    {ElementType::other, ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED},
}};

const RuntimeType& runtime_type(ElementType type) {
  return *std::ranges::find(runtime_types, type, &RuntimeType::ours);
}

ElementType element_type(ONNXTensorElementDataType type) {
  const auto found = std::ranges::find(runtime_types, type, &RuntimeType::theirs);
  return found == runtime_types.end() ? ElementType::other : found->ours;
}

std::size_t byte_count(const Tensor& tensor) { return element_count(tensor.shape()) * element_bytes(tensor.type()); }

Ort::SessionOptions session_options(int threads, Device device) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(std::max(1, threads));
  options.AddConfigEntry("session.intra_op.allow_spinning", "0");
  // The arena never shrinks, and a memory pattern is kept for every input size ever seen.
  options.DisableCpuMemArena();
  options.DisableMemPattern();
  // Fused, YOLO's activation cannot take the blocked layout, so each convolution's output is reordered twice.
  options.AddConfigEntry("optimization.disable_specified_optimizers", "QuickGeluFusion");
  if (device == Device::cuda) {
    OrtCUDAProviderOptions cuda;
    cuda.cudnn_conv_algo_search = OrtCudnnConvAlgoSearchHeuristic;  // The default times each new size of crop.
    options.AppendExecutionProvider_CUDA(cuda);
    options.AddConfigEntry("session.record_ep_graph_assignment_info", "1");
  }
  return options;
}

Ort::MemoryInfo memory_of(Device device) {
  if (device == Device::cpu) return Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  return {"Cuda", OrtArenaAllocator, 0, OrtMemTypeDefault};
}

std::set<std::string> operators_on_cpu(const Ort::Session& session) {
  std::set<std::string> types;
  for (const Ort::ConstEpAssignedSubgraph& part : session.GetEpGraphAssignmentInfo()) {
    if (part.GetEpName() != "CPUExecutionProvider") continue;
    for (const Ort::ConstEpAssignedNode& node : part.GetNodes()) types.insert(node.GetOperatorType());
  }
  return types;
}

Port to_port(std::string name, const Ort::TypeInfo& type) {
  if (type.GetONNXType() != ONNX_TYPE_TENSOR) return {std::move(name), ElementType::other, {}};
  const auto tensor = type.GetTensorTypeAndShapeInfo();
  return {std::move(name), element_type(tensor.GetElementType()), tensor.GetShape()};
}

std::vector<const char*> port_names(const std::vector<Port>& ports) {
  std::vector<const char*> names(ports.size());
  std::ranges::transform(ports, names.begin(), [](const Port& port) { return port.name.c_str(); });
  return names;
}

Ort::Value allocate_value(const Shape& shape, ElementType type) {
  return Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(),
                                  runtime_type(type).theirs);
}

/// External data must outlast the session, unless it comes with the means to free it.
Ort::Value allocate_external(const Tensor& like) {
  Ort::AllocatorWithDefaultOptions allocator;
  return Ort::Value::CreateTensor(allocator, allocator.Alloc(byte_count(like)), byte_count(like), like.shape().data(),
                                  like.shape().size(), runtime_type(like.type()).theirs);
}

Ort::Value to_input(const Tensor& tensor, ElementType wanted) {
  const Shape& shape = tensor.shape();
  if (tensor.type() == ElementType::float32 && wanted == ElementType::float16) {
    Ort::Value value = allocate_value(shape, wanted);
    std::ranges::transform(tensor.values(), value.GetTensorMutableData<Ort::Float16_t>(),
                           [](float element) { return Ort::Float16_t(element); });
    return value;
  }
  // The runtime only reads an input.
  return Ort::Value::CreateTensor(memory_of(tensor.device()), const_cast<void*>(tensor.data()), byte_count(tensor),
                                  shape.data(), shape.size(), runtime_type(tensor.type()).theirs);
}

Tensor from_output(Ort::Value value) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  const ElementType type = element_type(info.GetElementType());
  if (type == ElementType::float16) {
    const std::span halves(value.GetTensorData<Ort::Float16_t>(), info.GetElementCount());
    std::vector<float> floats(halves.size());
    std::ranges::transform(halves, floats.begin(), [](Ort::Float16_t half) { return half.ToFloat(); });
    return {info.GetShape(), std::move(floats)};
  }
  const auto owner = std::make_shared<Ort::Value>(std::move(value));
  return {type, info.GetShape(), {owner, owner->GetTensorRawData()}};
}

std::vector<Ort::ValueInfo> to_value_infos(const std::vector<Port>& ports) {
  std::vector<Ort::ValueInfo> infos;
  for (const Port& port : ports) {
    const Ort::TensorTypeAndShapeInfo tensor(runtime_type(port.type).theirs, port.shape);
    infos.emplace_back(port.name, Ort::TypeInfo::CreateTensorInfo(tensor.GetConst()).GetConst());
  }
  return infos;
}

struct AttributeWriter {
  const char* name;

  Ort::OpAttr operator()(std::int64_t value) const { return {name, &value, 1, ORT_OP_ATTR_INT}; }
  Ort::OpAttr operator()(float value) const { return {name, &value, 1, ORT_OP_ATTR_FLOAT}; }
  Ort::OpAttr operator()(const std::string& text) const {
    return {name, text.c_str(), static_cast<int>(text.size()), ORT_OP_ATTR_STRING};
  }
  Ort::OpAttr operator()(const Graph::Integers& list) const {
    return {name, list.data(), static_cast<int>(list.size()), ORT_OP_ATTR_INTS};
  }
};

Ort::Node to_node(const Graph::Node& node) {
  std::vector<Ort::OpAttr> attributes;
  attributes.reserve(node.attributes.size());
  for (const auto& [name, value] : node.attributes)
    attributes.push_back(std::visit(AttributeWriter{name.c_str()}, value));
  return {node.type, node.domain, node.type + node.outputs.front(), node.inputs, node.outputs, attributes};
}

}  // namespace

struct Session::State {
  explicit State(Device where) : device(where) { environment.DisableTelemetryEvents(); }

  template <class... Source>
  Result<> load(const Source&... source) {
    session = Ort::Session(environment, source...);
    for (std::string& name : session.GetInputNames()) {
      inputs.push_back(to_port(std::move(name), session.GetInputTypeInfo(inputs.size())));
    }
    for (std::string& name : session.GetOutputNames()) {
      outputs.push_back(to_port(std::move(name), session.GetOutputTypeInfo(outputs.size())));
    }
    if (device == Device::cpu) return {};
    allocator.emplace(session, memory_of(device));
    return check_fallback(operators_on_cpu(session));
  }

  /// The runtime makes each of `results` that is empty.
  Result<> run(std::span<const Tensor> tensors, std::span<Ort::Value> results, std::stop_token stop) try {
    if (tensors.size() != inputs.size()) {
      return fail(Fault::invalid, "the model takes {} inputs, not {}", inputs.size(), tensors.size());
    }
    std::vector<Ort::Value> values;
    values.reserve(tensors.size());
    for (const Tensor& tensor : tensors) values.push_back(to_input(tensor, inputs[values.size()].type));

    Ort::RunOptions options;
    const std::stop_callback cancel(stop, [&] { options.SetTerminate(); });
    session.Run(options, port_names(inputs).data(), values.data(), values.size(), port_names(outputs).data(),
                results.data(), results.size());
    return {};
  } catch (const Ort::Exception& error) {
    if (stop.stop_requested()) return fail(Fault::cancelled, "inference was cancelled");
    return fail(Fault::invalid, "the model failed to run (ONNX Runtime: {})", trim(error.what()));
  }

  // The runtime counts references to one environment. Its failures arrive as exceptions, so it need not log them.
  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "watchword"};
  Ort::Session session{nullptr};
  Device device;
  std::optional<Ort::Allocator> allocator;  // Of a GPU's memory.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {
  return_free_memory();  // Loading copies the weights several times, and the heap would keep the holes.
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Result<Session> Session::open(const std::filesystem::path& file, int threads, Device device) try {
  if (const auto fits = check_model_size(file, max_onnx_bytes); !fits) return std::unexpected(fits.error());
  auto state = std::make_unique<State>(device);
  return state->load(file.c_str(), session_options(threads, device)).transform([&] {
    return Session(std::move(state));
  });
} catch (const Ort::Exception& error) {
  return fail(Fault::invalid, "{} is damaged or is not an ONNX model; get or export it again (ONNX Runtime: {})",
              file.string(), trim(error.what()));
}

Result<Session> Session::parse(std::string_view model, int threads, Device device) try {
  auto state = std::make_unique<State>(device);
  return state->load(static_cast<const void*>(model.data()), model.size(), session_options(threads, device))
      .transform([&] { return Session(std::move(state)); });
} catch (const Ort::Exception& error) {
  return fail(Fault::invalid, "the model is damaged or is not ONNX (ONNX Runtime: {})", trim(error.what()));
}

Result<Session> Session::build(Graph graph, int threads, std::stop_token stop, Device device) try {
  auto state = std::make_unique<State>(device);
  Ort::Graph built;
  auto inputs = to_value_infos(graph.inputs_);
  auto outputs = to_value_infos(graph.outputs_);
  built.SetInputs(inputs);
  built.SetOutputs(outputs);
  for (auto& [name, constant] : graph.constants_) {
    const Tensor tensor = std::move(constant);  // Freed as soon as it is copied.
    // The runtime takes over "external" data without another copy, but cannot infer shapes from it.
    const bool external = byte_count(tensor) > 1024;
    Ort::Value value = external ? allocate_external(tensor) : allocate_value(tensor.shape(), tensor.type());
    std::copy_n(static_cast<const char*>(tensor.data()), byte_count(tensor),
                static_cast<char*>(value.GetTensorMutableRawData()));
    built.AddInitializer(name, value, external);
  }
  for (const Graph::Node& description : graph.nodes_) {
    Ort::Node node = to_node(description);
    built.AddNode(node);
  }
  Ort::Model model({{"", Graph::onnx_opset}, {"com.microsoft", 1}});
  model.AddGraph(built);

  Ort::SessionOptions options = session_options(threads, device);
  const std::stop_callback cancel(stop, [&] { options.SetLoadCancellationFlag(true); });
  if (const Result<> loaded = state->load(model, options); !loaded) return std::unexpected(loaded.error());
  model = Ort::Model(nullptr);
  return Session(std::move(state));
} catch (const Ort::Exception& error) {
  if (stop.stop_requested()) return fail(Fault::cancelled, "loading the model was cancelled");
  return fail(Fault::invalid, "the model could not be built (ONNX Runtime: {})", trim(error.what()));
}

const std::vector<Port>& Session::inputs() const { return state_->inputs; }
const std::vector<Port>& Session::outputs() const { return state_->outputs; }

std::optional<std::string> Session::metadata(const std::string& key) const {
  const auto value = state_->session.GetModelMetadata().LookupCustomMetadataMapAllocated(
      key.c_str(), Ort::AllocatorWithDefaultOptions());
  return value ? std::optional<std::string>(value.get()) : std::nullopt;
}

Result<std::vector<Tensor>> Session::run(std::span<const Tensor> inputs, std::stop_token stop) const {
  std::vector<Ort::Value> results(state_->outputs.size());
  return state_->run(inputs, results, stop).transform([&] {
    std::vector<Tensor> outputs;
    outputs.reserve(results.size());
    for (Ort::Value& result : results) outputs.push_back(from_output(std::move(result)));
    return outputs;
  });
}

Result<> Session::run_into(std::span<const Tensor> inputs, std::span<const Destination> outputs,
                           std::stop_token stop) const {
  if (outputs.size() != state_->outputs.size()) {
    return fail(Fault::invalid, "the model gives {} outputs, not {}", state_->outputs.size(), outputs.size());
  }
  std::vector<Ort::Value> results;
  results.reserve(outputs.size());
  for (const auto& [shape, data, type, device] : outputs)
    results.push_back(to_input({type, shape, {std::shared_ptr<void>(), data}, device}, type));
  return state_->run(inputs, results, stop);
}

Result<Buffer> Session::allocate(std::size_t count, ElementType type) const try {
  if (!state_->allocator) return Buffer(count, type);
  Ort::Allocator& allocator = *state_->allocator;
  return Buffer(count, type, state_->device,
                {allocator.Alloc(count * element_bytes(type)), [&allocator](void* data) { allocator.Free(data); }});
} catch (const Ort::Exception& error) {
  return fail(Fault::overloaded, "the GPU's memory is full (ONNX Runtime: {})", trim(error.what()));
}

Result<> check_device(Device device) try {
  if (device == Device::cpu) return {};
  if (!std::ranges::contains(Ort::GetAvailableProviders(), "CUDAExecutionProvider")) {
    return fail(Fault::unavailable,
                "device: cuda needs an ONNX Runtime that was built with CUDA, and this one ({}) was not; `./run "
                "cuda` builds the program with one, or set device: cpu",
                Ort::GetVersionString());
  }
  // ONNX Runtime would ask the driver only when a model loads.
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto start = reinterpret_cast<int (*)(unsigned)>(driver != nullptr ? dlsym(driver, "cuInit") : nullptr);
  if (start == nullptr) return fail(Fault::unavailable, "device: cuda needs NVIDIA's driver, which is not installed");
  if (const int status = start(0); status != 0)
    return fail(Fault::unavailable, "device: cuda finds no GPU that it may use (CUDA error {}); see nvidia-smi",
                status);
  const Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "watchword"};
  session_options(1, device);
  return {};
} catch (const Ort::Exception& error) {
  return fail(Fault::unavailable,
              "device: cuda cannot be used; check NVIDIA's driver, CUDA and cuDNN (ONNX Runtime: {})",
              trim(error.what()));
}

void return_free_memory() {
  constexpr const char* purge_all_arenas = "arena.4096.purge";
  if (mallctl != nullptr) mallctl(purge_all_arenas, nullptr, nullptr, nullptr, 0);
}

}  // namespace watchword::infer
