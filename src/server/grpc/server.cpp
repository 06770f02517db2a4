// The only unit that includes gRPC, which is slow to compile.
#include "server/grpc/server.hpp"

#include <absl/log/globals.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/server_builder.h>
#include <watchword/speech/v1/speech.grpc.pb.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "server/grpc/endpoint.hpp"
#include "server/grpc/file_call.hpp"
#include "server/grpc/load_report.hpp"
#include "server/grpc/stream_call.hpp"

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
Result<speech::Urgency> urgency_of(const grpc::CallbackServerContext& context, const access::Caller& caller) {
  auto urgency =
      speech::read_urgency(metadata(context, "x-priority"), metadata(context, "x-deadline-ms"), caller.max_priority);
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (urgency && left < std::chrono::days(30)) urgency->deadline = std::min(urgency->deadline, mono_now() + left);
  if (urgency) std::tie(urgency->account, urgency->token) = std::tie(caller.account, caller.token);
  return urgency;
}

using IdentityProvider = grpc::experimental::InMemoryCertificateProvider;

Result<> provide_identity(IdentityProvider& provider, const config::Tls& files) {
  const auto text_of = [](const std::filesystem::path& file) {
    return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  };
  const std::vector<grpc::experimental::IdentityKeyOrSignerCertPair> pairs{
      {text_of(files.key), text_of(files.certificate)}};
  const absl::Status status = provider.UpdateIdentityKeyCertPair(pairs);
  if (status.ok()) return {};
  return fail(Fault::invalid, "gRPC cannot use tls.certificate {} with its key: {}", files.certificate.string(),
              std::string(status.message()));
}

/// Without an `identity`, there is no TLS.
std::shared_ptr<grpc::ServerCredentials> credentials_for(const std::shared_ptr<IdentityProvider>& identity) {
  if (!identity) return grpc::InsecureServerCredentials();
  return grpc::experimental::TlsServerCredentials(*grpc::experimental::TlsServerCredentialsOptions::Create(identity));
}

using SpeechMethods =
    v1::Speech::WithGenericMethod_Transcribe<v1::Speech::WithCallbackMethod_StreamingTranscribe<v1::Speech::Service>>;

/// Admits calls.
class Methods final : public SpeechMethods, public grpc::CallbackGenericService {
 public:
  Methods(std::shared_ptr<const access::Gate> gate, bool on_loopback, speech::Service& service)
      : gate_(std::move(gate)), on_loopback_(on_loopback), service_(service) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    using Refused = Refusal<grpc::ServerGenericBidiReactor>;
    if (context->method() != formatted("/{}/Transcribe", v1::Speech::service_full_name())) {
      return new Refused({grpc::UNIMPLEMENTED, "there is no such method"});
    }
    const auto admitted = admit(*context);
    if (!admitted) return new Refused(admitted.error());
    auto upload = service_.begin_upload(std::nullopt, admitted->urgency);
    if (!upload) return new Refused(status_of(upload.error()));
    return new FileCall(service_, disk_, std::move(*upload), admitted->urgency, admitted->enter);
  }

  using SpeechMethods::StreamingTranscribe;
  StreamReactor* StreamingTranscribe(grpc::CallbackServerContext* context) override {
    const auto admitted = admit(*context);
    if (!admitted) return new Refusal<StreamReactor>(admitted.error());
    return StreamCall::start(service_, admitted->urgency, admitted->enter);
  }

  void end_lapsed_calls() { calls_.review(*gate_); }

 private:
  struct Admission {
    speech::Urgency urgency;
    OpenCalls::Enter enter;
  };

  std::expected<Admission, grpc::Status> admit(const grpc::CallbackServerContext& context) {
    const access::Credentials credentials{.authorization = std::string(metadata(context, "authorization")),
                                          .on_loopback = on_loopback_};
    const auto caller = gate_->identify(credentials);
    if (!caller) {
      return std::unexpected(
          grpc::Status(grpc::UNAUTHENTICATED, "this needs a token, as the metadata \"authorization: Bearer TOKEN\""));
    }
    const auto urgency = gate_->charge(*caller).and_then([&] { return urgency_of(context, *caller); });
    if (!urgency) return std::unexpected(status_of(urgency.error()));
    return Admission{*urgency,
                     std::bind_front(&OpenCalls::enter, &calls_, OpenCalls::Login{credentials, caller->rights})};
  }

  std::shared_ptr<const access::Gate> gate_;
  bool on_loopback_;
  speech::Service& service_;
  OpenCalls calls_;
  sched::Lane disk_{"grpc-spool", 2, 5};  ///< A call posts one turn, and holds a place among the jobs while it waits.
};

class GrpcServer final : public Server {
 public:
  GrpcServer(std::shared_ptr<const access::Gate> gate, bool on_loopback, speech::Service& service)
      : service_(service), methods_(std::move(gate), on_loopback, service) {}

  ~GrpcServer() override {
    health_watch_ = {};
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + 100ms);
  }

  Result<> use_tls(const config::Tls& files) override {
    if (!identity_) identity_ = std::make_shared<IdentityProvider>();
    return provide_identity(*identity_, files);
  }

  bool listen(const std::string& target) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ResourceQuota quota;
    quota.Resize(max_buffered_bytes).SetMaxThreads(max_reflection_threads);

    grpc::ServerBuilder builder;
    builder.AddListeningPort(target, credentials_for(identity_), &port_)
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
    builder.experimental().EnableCallMetricRecording(load_.recorder());
    server_ = builder.BuildAndStart();
    if (!server_) return false;

    report_health();
    health_watch_ = std::jthread([this](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), "grpc-health");
      while (sleep_until(mono_now() + 250ms, stop)) {
        report_health();
        methods_.end_lapsed_calls();
        load_.update(service_.workers().load());
      }
    });
    return true;
  }

  std::uint16_t port() const override { return port_; }
  void announce_stop() override { draining_ = true; }

 private:
  void report_health() {
    const bool ready = !draining_ && service_.model().state == infer::ModelStatus::State::ready;
    // Those who watch are told of every report, so only changes are reported.
    if (std::exchange(serving_, ready) == ready) return;
    for (const char* name : {"", v1::Speech::service_full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(name, ready);
    }
  }

  speech::Service& service_;
  Methods methods_;
  LoadReport load_;
  std::atomic<bool> draining_ = false;
  int port_ = 0;
  std::shared_ptr<IdentityProvider> identity_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<bool> serving_;
  std::jthread health_watch_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const config::Address& address, std::shared_ptr<const access::Gate> gate,
                                              const std::optional<config::Tls>& tls, speech::Service& service) {
  const Result<Endpoint> endpoint = find_endpoint(address);
  if (!endpoint) return std::unexpected(endpoint.error());
  const Result<> guarded = endpoint->on_loopback ? Result<>() : gate->check_exposure("gRPC on " + address.host);
  if (!guarded) return std::unexpected(guarded.error());
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  auto server = std::make_unique<GrpcServer>(std::move(gate), endpoint->on_loopback, service);
  if (const Result<> secured = tls ? server->use_tls(*tls) : Result<>(); !secured)
    return std::unexpected(secured.error());
  if (!server->listen(endpoint->target)) return cannot_listen(address, "gRPC did not start");
  return server;
}

}  // namespace watchword::rpc
