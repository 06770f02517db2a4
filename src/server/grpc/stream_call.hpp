#pragma once

#include <grpcpp/support/server_callback.h>

#include <deque>
#include <mutex>

#include "server/grpc/messages.hpp"
#include "server/grpc/open_calls.hpp"
#include "speech/service/service.hpp"

namespace watchword::rpc {

using StreamReactor = grpc::ServerBidiReactor<v1::StreamingTranscribeRequest, v1::StreamingTranscribeResponse>;

/// One call of StreamingTranscribe. It reads sound only while the stream has room and the client keeps up with the
/// finals, which bounds both. gRPC's threads and the service's call it; it lives until both have let go.
class StreamCall final : public StreamReactor {
 public:
  static constexpr std::size_t max_audio_bytes = 16 << 20;
  static constexpr std::size_t max_unread_finals = 16;

  StreamCall(speech::Service& service, speech::Urgency urgency) : service_(service), urgency_(std::move(urgency)) {}

  static StreamReactor* start(speech::Service& service, speech::Urgency urgency, const OpenCalls::Enter& enter) {
    const auto call = std::make_shared<StreamCall>(service, std::move(urgency));
    call->self_ = call;
    call->StartRead(&call->incoming_);
    call->ticket_ = enter(std::bind_front(&StreamCall::revoke, call.get()));
    return call.get();
  }

 private:
  void OnReadDone(bool ok) override {
    // feed() may start the next read before it returns, and a stream takes one caller at a time.
    const std::scoped_lock lock(stream_mutex_);
    if (stream_ && !ok) return stream_->finish();
    const Result<> taken = stream_ ? feed() : open(ok);
    if (!taken) change([&] { end_with(status_of(taken.error())); });
  }

  void OnWriteDone(bool ok) override {
    change([&] {
      writing_ = false;
      if (!ok) abandon();
    });
  }

  void OnCancel() override {
    change([&] { abandon(); });
  }

  void OnDone() override {
    ticket_.reset();
    stream_.reset();
    const auto last = std::move(self_);
  }

  Result<> open(bool received) {
    if (!received || !incoming_.has_config()) return fail(Fault::invalid, "the first message must hold `config`");
    const v1::StreamingConfig& config = incoming_.config();
    speech::Listener listener{.final = std::bind_front(&StreamCall::on_final, self_),
                              .done = std::bind_front(&StreamCall::on_done, self_)};
    with_words_ = config.options().words();
    if (config.partials()) listener.partial = std::bind_front(&StreamCall::on_partial, self_);
    auto stream = format_of(config).and_then([&](media::PcmFormat format) {
      return service_.open_stream(request_of(config.options(), urgency_), format, std::move(listener));
    });
    if (!stream) return std::unexpected(stream.error());
    stream_ = std::move(*stream);
    on_room();
    return {};
  }

  Result<> feed() {
    if (incoming_.has_config()) return fail(Fault::invalid, "only the first message may hold `config`");
    if (incoming_.audio().size() > max_audio_bytes) {
      return fail(Fault::too_large, "a message may hold {} MiB of audio at most", max_audio_bytes >> 20);
    }
    stream_->feed(std::move(*incoming_.mutable_audio()), std::bind_front(&StreamCall::on_room, self_));
    return {};
  }

  void on_room() {
    change([&] { may_read_ = true; });
  }

  void on_partial(const speech::Transcript& transcript) {
    change([&] { partial_ = message_of(transcript, false); });
  }

  void on_final(const speech::Transcript& transcript) {
    change([&] {
      partial_.reset();
      if (!revoked_) finals_.push_back(message_of(transcript, with_words_));
    });
  }

  void on_done(const Result<Duration>& outcome) {
    change([&] { end_with(outcome ? grpc::Status::OK : status_of(outcome.error())); });
  }

  void end_with(const grpc::Status& status) {
    if (!status_) status_ = status;
  }

  void revoke(const grpc::Status& status) {
    change([&] {
      revoked_ = true;
      finals_.clear();
      status_ = status;
    });
  }

  void abandon() {
    finals_.clear();
    end_with(grpc::Status::CANCELLED);
  }

  /// Changes the state, and starts what has become possible. gRPC runs no reaction inside these calls.
  void change(const std::function<void()>& apply) {
    const std::scoped_lock lock(mutex_);
    if (finished_) return;
    apply();
    if (!writing_) write_next();
    if (may_read_ && !status_ && finals_.size() < max_unread_finals) {
      may_read_ = false;
      StartRead(&incoming_);
    }
  }

  void write_next() {
    if (!finals_.empty()) {
      *outgoing_.mutable_final() = std::move(finals_.front());
      finals_.pop_front();
    } else if (status_) {
      finished_ = true;
      return Finish(*status_);
    } else if (partial_) {
      *outgoing_.mutable_partial() = std::move(*partial_);
      partial_.reset();
    } else {
      return;
    }
    writing_ = true;
    StartWrite(&outgoing_);
  }

  speech::Service& service_;
  speech::Urgency urgency_;
  std::shared_ptr<StreamCall> self_;  ///< gRPC's share.
  OpenCalls::Ticket ticket_;

  std::mutex stream_mutex_;
  std::unique_ptr<speech::Stream> stream_;
  v1::StreamingTranscribeRequest incoming_;

  std::mutex mutex_;
  v1::StreamingTranscribeResponse outgoing_;
  bool with_words_ = false;
  std::deque<v1::Transcript> finals_;
  std::optional<v1::Transcript> partial_;
  std::optional<grpc::Status> status_;  ///< Follows the finals in hand.
  bool may_read_ = false;
  bool writing_ = false;
  bool revoked_ = false;
  bool finished_ = false;
};

}  // namespace watchword::rpc
