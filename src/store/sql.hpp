#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

/// Private to this module: what SQLite and PostgreSQL have in common, so that each statement is written once.
namespace watchword::store {

struct Blob {
  std::string bytes;
};

/// A parameter, or a column of a result. NULL reads as zero or as empty.
class Value {
 public:
  using Held = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;

  Value() = default;
  template <std::integral Number>
  Value(Number number) : held_(static_cast<std::int64_t>(number)) {}
  Value(double number) : held_(number) {}
  Value(std::string text) : held_(std::move(text)) {}
  Value(const char* text) : held_(std::string(text)) {}
  Value(Blob blob) : held_(std::move(blob)) {}
  Value(UtcTime time) : held_(to_epoch_ms(time)) {}

  const Held& held() const { return held_; }
  bool is_null() const { return held_.index() == 0; }
  std::int64_t integer() const { return read<std::int64_t>(); }
  double real() const { return read<double>(); }
  std::string text() const { return read<std::string>(); }
  std::string bytes() const { return read<Blob>().bytes; }
  UtcTime time() const { return from_epoch_ms(integer()); }

 private:
  template <class Type>
  Type read() const {
    return is_null() ? Type() : std::get<Type>(held_);
  }

  Held held_;
};

using Row = std::vector<Value>;
using Rows = std::vector<Row>;

/// A statement that is put together piece by piece.
struct Statement {
  std::string sql;
  Row parameters;

  /// Gives the name by which the statement refers to `value`.
  std::string bind(Value value) {
    parameters.push_back(std::move(value));
    return "$" + std::to_string(parameters.size());
  }
};

/// Ends a transaction with this error.
struct Refused : std::runtime_error {
  explicit Refused(Error why) : std::runtime_error(why.message), error(std::move(why)) {}
  Error error;
};

/// Its calls throw, and the engine catches that.
class Transaction {
 public:
  virtual ~Transaction() = default;

  /// Parameters are named $1, $2 and so on.
  virtual Rows run(const std::string& sql, const Row& parameters = {}) = 0;

  /// The first column of the first row, or NULL.
  Value value(const std::string& sql, const Row& parameters = {}) {
    Rows rows = run(sql, parameters);
    return rows.empty() ? Value() : std::move(rows[0][0]);
  }

  /// The statements that follow want a few rows in the order of an index, whatever the statistics suggest.
  virtual void walk_indexes() {}

  /// Ends a SELECT whose rows this transaction takes for itself, passing over those that another has taken. SQLite
  /// has one writer, and so needs nothing.
  virtual std::string skip_locked() const { return {}; }

  /// By the database's clock, on which all nodes agree.
  virtual UtcTime now() { return utc_now(); }
};

/// A `survey` reads much, and so has no time limit.
enum class Access { read, survey, write };

class Engine {
 public:
  virtual ~Engine() = default;

  /// Runs `work` in one transaction; twice, if a connection turns out to be dead. Fault::unavailable marks a failure
  /// that may pass. Safe on many threads.
  virtual Result<> transact(Access access, const std::function<void(Transaction&)>& work) = 0;

  /// The same, and gives what `work` returns.
  template <class Work, class Answer = std::invoke_result_t<Work, Transaction&>>
  Result<Answer> run(Access access, const Work& work) {
    if constexpr (std::is_void_v<Answer>) {
      return transact(access, work);
    } else {
      Answer answer{};
      return transact(access, [&](Transaction& transaction) { answer = work(transaction); }).transform([&] {
        return std::move(answer);
      });
    }
  }
};

}  // namespace watchword::store
