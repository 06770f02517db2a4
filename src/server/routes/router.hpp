#pragma once

#include <deque>

#include "sched/lane.hpp"
#include "server/routes/route.hpp"

namespace watchword::server {

/// Holds the routes and their workers, and writes the API's description from them. Routes are added before the server
/// starts.
class Router {
 public:
  static constexpr std::size_t max_body_bytes = std::size_t{1} << 20;

  using Handler = std::function<void(const Call&)>;

  Router();
  ~Router();

  /// `handle` takes the call and the input, or a Result of the input if it answers bad input itself. It gives:
  /// - a T, with `output` a Describe<T>;
  /// - nothing but success, bytes, JSON or a whole Response, with `output` the Replies that tell of it.
  /// Each may be in a Result. A handler that gives void answers through the exchange, now or later.
  template <class In, class Handle, class Output>
  void add(Route route, Read<In> read, Handle handle, const Output& output) {
    const auto with_input = [read, handle](const Call& call, [[maybe_unused]] const auto& answer) {
      const Result<In> input = read_input(Input(call.request(), call.names, call.body, call.names), read);
      if constexpr (std::invocable<Handle, const Call&, const Result<In>&>) {
        handle(call, input);
      } else {
        input ? answer([&] { return handle(call, *input); }) : call.exchange->respond(error_reply(input.error()));
      }
    };
    const auto document = [read](Input& in) {
      In usual{};
      read(in, usual);
    };
    add_answering(std::move(route), document, with_input, output);
  }

  /// For a route with no input but its path.
  template <class Handle, class Output>
  void add(Route route, Handle handle, const Output& output) {
    const auto plain = [handle](const Call& call, const auto& answer) { answer([&] { return handle(call); }); };
    add_answering(std::move(route), {}, plain, output);
  }

  sched::Lane& workers(On on) { return lanes_.at(std::to_underlying(on)); }

  struct Entry {
    Route route;
    std::vector<std::string> segments;
    std::function<void(Input&)> input;
    Replies replies;
    Handler handler;
  };

  struct Match {
    const Entry* entry = nullptr;
    Fields names;
    std::string methods;  ///< Those that the path takes.
    bool is_public = false;
  };

  Match find(const Request& request) const;

  /// Checks the caller's rights, and runs the route's handler or else `in_its_place`.
  static void dispatch(const std::shared_ptr<Exchange>& exchange, const Match& match, const Handler& in_its_place = {});

  /// OpenAPI 3.1.
  Json description() const;

 private:
  static Replies replies_of(const Replies& replies) { return replies; }

  template <class T>
  static Replies replies_of(Describe<T> describe) {
    return {{json_content(describe)}};
  }

  /// Takes temporaries only, so `Value` is never a reference.
  template <class Value, class Output>
  static Response response_of(Value&& value, const Output& output, int status) {
    if constexpr (std::same_as<Value, Result<>>) {
      return value ? Response{204} : error_reply(value.error());
    } else if constexpr (requires { value.error(); }) {
      return value ? response_of(std::move(*value), output, status) : error_reply(value.error());
    } else if constexpr (std::same_as<Value, Response>) {
      return std::forward<Value>(value);
    } else if constexpr (!std::same_as<Output, Replies>) {
      return json_reply(to_json(value, output), status);
    } else if constexpr (std::same_as<Value, Json>) {
      return json_reply(value, status);
    } else {
      return {status, output.contents.front().type, std::forward<Value>(value)};
    }
  }

  template <class Run, class Output>
  void add_answering(Route route, std::function<void(Input&)> input, const Run& run, const Output& given) {
    Handler handler = [run, output = given, status = route.statuses.front()](const Call& call) {
      run(call, [&](const auto& handle) {
        if constexpr (std::is_void_v<decltype(handle())>) {
          handle();
        } else {
          call.exchange->respond(response_of(handle(), output, status));
        }
      });
    };
    add_entry({std::move(route), {}, std::move(input), replies_of(given), std::move(handler)});
  }

  void add_entry(Entry entry);

  std::vector<Entry> entries_;
  std::deque<sched::Lane> lanes_;
};

}  // namespace watchword::server
