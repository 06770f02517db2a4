// The only unit that includes gRPC, which is slow to compile.
#include "rpc/server.hpp"

#include <absl/log/globals.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>
#include <watchword/speech/v1/speech.grpc.pb.h>

#include <thread>

#include "base/wait.hpp"
#include "rpc/endpoint.hpp"
#include "rpc/file_call.hpp"
#include "rpc/stream_call.hpp"
#include "sched/lane.hpp"

namespace watchword::rpc {
namespace {

using namespace std::chrono_literals;

constexpr int max_message_bytes = 1 << 30;
constexpr std::size_t max_buffered_bytes = std::size_t{2} << 30;  ///< Past this, gRPC cancels calls.
constexpr int max_connections = 512;
constexpr int max_calls_per_connection = 512;
constexpr int max_reflection_threads = 16;
constexpr int keepalive_ms = 60'000;  ///< Frees the streams of a client that has vanished.

template <class Reactor>
class Refusal final : public Reactor {
 public:
  explicit Refusal(const grpc::Status& status) { this->Finish(status); }
  void OnDone() override { delete this; }
};

std::string_view metadata(const grpc::CallbackServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  return found == context.client_metadata().end() ? "" : std::string_view(found->second.data(), found->second.size());
}

/// The earlier of the call's own deadline and the one in its metadata counts.
Result<speech::Urgency> urgency_of(const grpc::CallbackServerContext& context) {
  auto urgency = speech::read_urgency(metadata(context, "x-priority"), metadata(context, "x-deadline-ms"));
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (urgency && left < std::chrono::days(30)) urgency->deadline = std::min(urgency->deadline, mono_now() + left);
  return urgency;
}

using SpeechMethods =
    v1::Speech::WithGenericMethod_Transcribe<v1::Speech::WithCallbackMethod_StreamingTranscribe<v1::Speech::Service>>;

/// Admits calls.
class Methods final : public SpeechMethods, public grpc::CallbackGenericService {
 public:
  Methods(const std::string& token, speech::Service& service)
      : token_hash_(token.empty() ? "" : sha256(token)), service_(service) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    using Refused = Refusal<grpc::ServerGenericBidiReactor>;
    if (context->method() != formatted("/{}/Transcribe", v1::Speech::service_full_name())) {
      return new Refused({grpc::UNIMPLEMENTED, "there is no such method"});
    }
    if (const grpc::Status status = check_token(*context); !status.ok()) return new Refused(status);
    const auto urgency = urgency_of(*context);
    auto upload = urgency.and_then([&](speech::Urgency asked) { return service_.begin_upload(std::nullopt, asked); });
    if (!upload) return new Refused(status_of(upload.error()));
    return new FileCall(service_, disk_, std::move(*upload), *urgency);
  }

  using SpeechMethods::StreamingTranscribe;
  StreamReactor* StreamingTranscribe(grpc::CallbackServerContext* context) override {
    if (const grpc::Status status = check_token(*context); !status.ok()) return new Refusal<StreamReactor>(status);
    const auto urgency = urgency_of(*context);
    return urgency ? StreamCall::start(service_, *urgency) : new Refusal<StreamReactor>(status_of(urgency.error()));
  }

 private:
  /// Comparing hashes takes a time that tells nothing about the secret.
  grpc::Status check_token(const grpc::CallbackServerContext& context) const {
    if (token_hash_.empty()) return grpc::Status::OK;
    constexpr std::string_view scheme = "bearer ";
    const std::string_view given = metadata(context, "authorization");
    if (to_lower(given).starts_with(scheme) && sha256(trim(given.substr(scheme.size()))) == token_hash_) {
      return grpc::Status::OK;
    }
    return {grpc::UNAUTHENTICATED, "this needs the server's token, as the metadata \"authorization: Bearer TOKEN\""};
  }

  std::string token_hash_;
  speech::Service& service_;
  sched::Lane disk_{"grpc-spool", 2, 5};  ///< A call posts one turn, and holds a place among the jobs while it waits.
};

class GrpcServer final : public Server {
 public:
  GrpcServer(const std::string& token, speech::Service& service) : service_(service), methods_(token, service) {}

  ~GrpcServer() override {
    health_watch_ = {};
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + 100ms);
  }

  bool listen(const std::string& target) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ResourceQuota quota;
    quota.Resize(max_buffered_bytes).SetMaxThreads(max_reflection_threads);

    grpc::ServerBuilder builder;
    builder.AddListeningPort(target, grpc::InsecureServerCredentials(), &port_)
        .RegisterService(&methods_)
        .RegisterCallbackGenericService(&methods_)
        .SetMaxReceiveMessageSize(max_message_bytes)
        .SetResourceQuota(quota)
        .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
        .AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, max_connections)
        .AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, max_calls_per_connection)
        .AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, keepalive_ms)
        // A small compressed message could unpack to the limit outside the quota, and sound hardly compresses.
        .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false)
        .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    server_ = builder.BuildAndStart();
    if (!server_) return false;

    report_health();
    health_watch_ = std::jthread([this](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), "grpc-health");
      while (sleep_until(mono_now() + 250ms, stop)) report_health();
    });
    return true;
  }

  std::uint16_t port() const override { return port_; }

 private:
  void report_health() {
    const bool ready = service_.model().state == infer::ModelStatus::State::ready;
    // Those who watch are told of every report, so only changes are reported.
    if (std::exchange(serving_, ready) == ready) return;
    for (const char* name : {"", v1::Speech::service_full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(name, ready);
    }
  }

  speech::Service& service_;
  Methods methods_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
  std::optional<bool> serving_;
  std::jthread health_watch_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const config::Address& address, const std::string& token,
                                              speech::Service& service) {
  const Result<Endpoint> endpoint = find_endpoint(address);
  if (!endpoint) return std::unexpected(endpoint.error());
  if (!endpoint->on_loopback && token.empty()) {
    return fail(Fault::invalid,
                "gRPC on {} would be open to the network; set WATCHWORD_TOKEN, or `token` in the configuration, to a "
                "long random text",
                address.host);
  }
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  auto server = std::make_unique<GrpcServer>(token, service);
  if (!server->listen(endpoint->target)) return cannot_listen(address, "gRPC did not start");
  return server;
}

}  // namespace watchword::rpc
