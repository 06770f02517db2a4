// Transcriptions that are stored, and done when there is time.
#include "base/text.hpp"
#include "config/alert_settings.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech/speech_request.hpp"
#include "server/routes/speech/upload_form.hpp"

namespace watchword::server {
namespace {

struct JobHeaders {
  std::string idempotency_key;
  speech::Urgency urgency;  ///< Only checked: a stored job always has low priority.
};

void read_job_headers(Input& in, JobHeaders& headers) {
  read_urgency(in, headers.urgency);
  in.read(Place::header, "Idempotency-Key", headers.idempotency_key,
          {"A repeat with the same key gives the first job"});
}

struct BatchForm : batch::Order {
  SubtitleLimits asked_limits;
};

void read_batch_order(Input& in, BatchForm& order) {
  std::string format = "json";
  in.read(Place::form, "translate", order.request.translate);
  in.read(Place::form, "words", order.request.words);
  read_file_request(in, order.request, format);
  read_subtitle_limits(in, Place::form, order.asked_limits);
  if (is_among(format, {"srt", "vtt", "rttm"})) order.subtitles = format;
  in.read(Place::form, "webhook", order.webhook, {"The name of one under alerts.webhooks"});
  order.webhook = std::string(trim(order.webhook));
}

void read_job_limit(Input& in, int& limit) { in.limit(limit = 100); }

void describe_jobs(JsonObject& out, const std::vector<store::Batch>& jobs) {
  out.add("transcriptions", jobs, batch::describe_job);
}

struct Jobs {
  Result<> check(const batch::Order& order) const {
    if (!order.webhook.empty() && !settings.current().alerts().webhooks.contains(order.webhook))
      return bad_field("webhook", "must be the name of one under alerts.webhooks");
    return speech->check(order.request);
  }

  Response submit(const Request& request, const std::string& key, const UploadForm& form) const {
    const auto job = form.read(request, read_batch_order).and_then([&](BatchForm order) {
      order.limits = order.asked_limits.over(speech->settings().subtitles);
      order.request.urgency.token = request.caller.token;
      order.owner_name = request.caller.name;
      order.file_name = form.file_name;
      return check(order).and_then(
          [&] { return dynamic_cast<batch::Service::Upload&>(*form.file).submit(order, request.caller.account, key); });
    });
    if (!job) return error_reply(job.error());
    Response response = json_reply(to_json(*job, batch::describe_job), 202);
    response.headers["Location"] = "/api/v1/transcriptions/" + job->id;
    return response;
  }

  void receive(const Call& call, const JobHeaders& headers) const {
    if (batches == nullptr) return call.exchange->respond(error_reply(speech_is_off()));
    const auto begin = [&](auto bytes) -> Result<std::unique_ptr<speech::Upload>> {
      return batches->begin_upload(bytes);
    };
    receive_upload(call.exchange, speech->settings(), begin, disk, [*this, call, headers](const UploadForm& form) {
      call.exchange->respond(submit(call.request(), headers.idempotency_key, form));
    });
  }

  /// Another account's job is as good as absent.
  Result<store::Batch> find(const Call& call) const {
    return store::Batches(database).find(call.id()).and_then([&](store::Batch job) -> Result<store::Batch> {
      if (call.rights().is_owner() || job.owner == call.request().caller.account) return job;
      return fail(Fault::not_found, "there is no such job");
    });
  }

  Result<> remove(const Call& call) const {
    return find(call).and_then([&](const store::Batch& job) { return store::Batches(database).remove(job.id); });
  }

  Result<std::vector<store::Batch>> list(const Call& call, int limit) const {
    const auto owner = call.rights().is_owner() ? std::nullopt : std::optional(call.request().caller.account);
    return store::Batches(database).recent(owner, limit);
  }

  const config::SettingsStore& settings;
  store::Database& database;
  speech::Service* speech;
  batch::Service* batches;
  sched::Executor& disk;
};

}  // namespace

void add_batch_routes(Router& router, const config::SettingsStore& settings, store::Database& database,
                      speech::Service* speech, batch::Service* batches) {
  const Jobs jobs{settings, database, speech, batches, router.workers(On::database).background()};
  router.add(upload({"POST",
                     "/api/v1/transcriptions",
                     Right::login,
                     On::network,
                     "createJob",
                     "Store a file, to be transcribed at low priority",
                     {202}},
                    read_batch_order),
             read_job_headers, std::bind_front(&Jobs::receive, jobs), batch::describe_job);
  router.add({"GET", "/api/v1/transcriptions", Right::login, On::database, "listJobs",
              "The caller's jobs, newest first and without their results"},
             read_job_limit, std::bind_front(&Jobs::list, jobs), describe_jobs);
  router.add({"GET", "/api/v1/transcriptions/{id}", Right::login, On::database, "getJob",
              "A job, with its result once it has one"},
             std::bind_front(&Jobs::find, jobs), batch::describe_job);
  router.add({"DELETE", "/api/v1/transcriptions/{id}", Right::login, On::database, "deleteJob",
              "Cancel a job, or forget its result"},
             std::bind_front(&Jobs::remove, jobs), no_content);
}

}  // namespace watchword::server
