#pragma once

#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/impl/proto_utils.h>

#include "sched/executor.hpp"
#include "server/grpc/messages.hpp"
#include "server/grpc/open_calls.hpp"
#include "speech/service/service.hpp"

namespace watchword::rpc {

/// One call of Transcribe: it reads the request, spools it on `disk`, and answers when the job is done. Each step
/// starts the next, so only cancelling and revoking run beside them. It deletes itself.
///
/// gRPC reads a unary request whole before it calls anyone. So this takes the call as a stream, which is the same on
/// the wire, and a caller with no token or no place among the jobs is refused before it can fill the memory.
class FileCall final : public grpc::ServerGenericBidiReactor {
 public:
  FileCall(speech::Service& service, sched::Executor& disk, std::unique_ptr<speech::Upload> upload,
           speech::Urgency urgency, const OpenCalls::Enter& enter)
      : service_(service), disk_(disk), upload_(std::move(upload)), urgency_(std::move(urgency)) {
    StartRead(&bytes_);
    ticket_ = enter(std::bind_front(&FileCall::revoke, this));
  }

 private:
  void OnReadDone(bool ok) override {
    if (!reading_.exchange(false)) return;
    if (!ok) return Finish({grpc::INVALID_ARGUMENT, "the call ended with no request"});
    disk_.post([this]() noexcept {
      Result<speech::Request> request = spool();
      if (!request) return answer(std::unexpected(request.error()));
      service_.submit(std::move(upload_), {.request = std::move(*request),
                                           .stop = stop_.get_token(),
                                           .done = std::bind_front(&FileCall::answer, this)});
    });
  }

  void OnCancel() override { stop_.request_stop(); }
  void OnDone() override { delete this; }

  void revoke(const grpc::Status& status) {
    if (reading_.exchange(false)) return Finish(status);
    revocation_ = status;
    revoked_ = true;
    stop_.request_stop();
  }

  Result<speech::Request> spool() {
    v1::TranscribeRequest message;
    if (!grpc::SerializationTraits<v1::TranscribeRequest>::Deserialize(&bytes_, &message).ok()) {
      return fail(Fault::invalid, "the request is not a TranscribeRequest");
    }
    for (const std::string_view piece : message.audio().Chunks()) {
      if (stop_.stop_requested()) return fail(Fault::cancelled, "the call was cancelled");
      if (const Result<> kept = upload_->append(piece); !kept) return std::unexpected(kept.error());
    }
    with_words_ = message.options().words();
    return request_of(message.options(), urgency_);
  }

  void answer(const Result<speech::Transcript>& transcript) {
    if (revoked_) return Finish(revocation_);
    if (!transcript) return Finish(status_of(transcript.error()));
    v1::Transcript message = message_of(*transcript, with_words_);
    message.set_duration(to_seconds(transcript->duration));
    const grpc::Slice slice(message.SerializeAsString());
    bytes_ = grpc::ByteBuffer(&slice, 1);
    StartWriteAndFinish(&bytes_, {}, grpc::Status::OK);
  }

  speech::Service& service_;
  sched::Executor& disk_;
  std::unique_ptr<speech::Upload> upload_;
  speech::Urgency urgency_;
  std::stop_source stop_;
  bool with_words_ = false;
  grpc::ByteBuffer bytes_;            ///< The request, and later the answer.
  std::atomic<bool> reading_ = true;  ///< Whoever clears it sees to the finish.
  grpc::Status revocation_;
  std::atomic<bool> revoked_ = false;
  OpenCalls::Ticket ticket_;  ///< Last, so that it is dropped first.
};

}  // namespace watchword::rpc
