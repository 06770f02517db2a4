#include "sched/job.hpp"

#include <utility>

namespace watchword::sched {
namespace {

const char* describe(Cause cause) {
  return std::array{"refused: too many jobs wait",
                    "refused: the jobs that wait hold too many bytes",
                    "refused: too much work waits",
                    "refused: it would miss its deadline",
                    "refused: the pool is shut down",
                    "its deadline passed while it waited",
                    "it was evicted for a newer job",
                    "it could no longer meet its deadline",
                    "it was cancelled",
                    "it threw an exception"}
      .at(std::to_underlying(cause));
}

}  // namespace

JobError::JobError(Failure why) : std::runtime_error(describe(why.cause)), failure(std::move(why)) {}

}  // namespace watchword::sched
