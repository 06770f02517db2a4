#include "server/routes/review/decoding_jobs.hpp"

namespace watchword::server {

DecodingJobs::DecodingJobs(const std::string& name, int threads, int most, std::string what,
                           std::shared_ptr<sched::Ledger> ledger)
    : most_(most), what_(std::move(what)), ledger_(std::move(ledger)), lane_(name, threads, 5) {}

bool DecodingJobs::post(const std::shared_ptr<Exchange>& exchange, Job job) {
  if (++taken_ > most_) {
    --taken_;
    ledger_->refuse();
    exchange->respond(error_reply({.fault = Fault::overloaded,
                                   .message = formatted("{} {} are under way already; try again soon", most_, what_),
                                   .retry_after = std::chrono::seconds(5)}));
    return false;
  }
  ledger_->accept();
  lane_.post([this, exchange, job = std::move(job), client = exchange->watch_client(), since = mono_now()]() noexcept {
    const MonoTime start = mono_now();
    ledger_->start(start - since);
    std::stop_source stop;
    const auto end = [&] { stop.request_stop(); };
    const std::stop_callback on_leaving(client, end);
    const std::stop_callback on_closing(closing_.get_token(), end);
    bool succeeded = false;
    guarded(*exchange, [&] { succeeded = job(stop.get_token()); });
    --taken_;
    const auto unfinished = stop.stop_requested() ? sched::Outcome::cancelled : sched::Outcome::failed;
    ledger_->finish(succeeded ? sched::Outcome::completed : unfinished, mono_now() - start);
  });
  return true;
}

void DecodingJobs::post_picture(const std::shared_ptr<Exchange>& exchange,
                                std::function<Result<std::string>(const std::stop_token&)> make) {
  post(exchange, [exchange, make = std::move(make)](const std::stop_token& stop) {
    Result<std::string> jpeg = make(stop);
    const bool answered = jpeg || jpeg.error().fault == Fault::not_found;
    exchange->respond(bytes_reply("image/jpeg", std::move(jpeg)));
    return answered;
  });
}

}  // namespace watchword::server
