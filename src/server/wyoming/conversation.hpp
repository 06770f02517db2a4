#pragma once

#include "speech/service/service.hpp"

namespace watchword::wyoming {

class Decoder;
struct Event;

/// What is said on one connection: bytes in, bytes out, and no I/O. It takes events in order, and takes none while it
/// waits for the service or its output is unread. All calls belong to one thread. Destroying it stops its work.
class Conversation {
 public:
  /// Takes a step from any thread to the conversation's. It drops the step if the conversation is gone.
  using Post = std::function<void(std::move_only_function<void()>)>;

  Conversation(speech::Service& service, Post post);
  ~Conversation();

  void receive(std::string_view bytes);

  /// Answers what can be answered. Call it after anything has changed, and now and then while it waits.
  void advance();

  std::string take_output() { return std::exchange(output_, {}); }

  bool wants_input() const;
  bool waits_for_service() const { return waits_for_ != Wait::nothing; }

  /// Says why, and takes nothing more. Close the connection then: Home Assistant reads on until a transcript comes.
  void fail_with(const Error& error);
  bool has_failed() const { return failed_; }

 private:
  enum class Wait { nothing, model, room, transcript };
  struct Utterance;

  Result<> handle(Event event);
  void describe();
  Result<> hear(Event chunk);
  Result<> open_stream(media::PcmFormat format);
  void end_utterance();
  void add_words(const speech::Transcript& transcript);
  void conclude(const Result<Duration>& outcome);

  /// Makes a callback for the service that runs `method` on this thread, unless the stream in hand has gone by then.
  template <class Method>
  auto relay(Method method);

  speech::Service& service_;
  Post post_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<Utterance> utterance_;
  std::unique_ptr<speech::Stream> stream_;
  std::uint64_t streams_opened_ = 0;
  std::string output_;
  Wait waits_for_ = Wait::nothing;
  bool starved_ = true;
  bool failed_ = false;
};

}  // namespace watchword::wyoming
