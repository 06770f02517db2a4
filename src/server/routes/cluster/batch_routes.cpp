// Transcriptions that are stored, and done when there is time.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/alert_settings.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech_request.hpp"
#include "server/routes/upload_form.hpp"
#include "speech/batch/service.hpp"
#include "speech/service/request.hpp"

namespace watchword::server {
namespace {

Result<batch::Order> read_batch_order(const Backend& backend, const Fields& fields) {
  auto request = read_speech_request(fields);
  if (!request) return std::unexpected(request.error());
  for (const auto& [name, flag] : {std::pair{"translate", &request->translate}, {"words", &request->words}}) {
    const Result<bool> given = flag_field(fields, name, false);
    if (!given) return std::unexpected(given.error());
    *flag = *given;
  }
  request->words = request->words || field(fields, "timestamp_granularities").contains("word");
  const std::string format(trim(field(fields, "response_format")));
  if (!std::ranges::contains(std::array{"", "json", "text", "verbose_json", "srt", "vtt"}, format)) {
    return bad_field("response_format", "must be json, text, srt, vtt or verbose_json");
  }
  const std::string webhook(trim(field(fields, "webhook")));
  if (!webhook.empty() && !backend.fleet.snapshot()->configuration.alerts().webhooks.contains(webhook)) {
    return bad_field("webhook", "must be the name of one under alerts.webhooks");
  }
  const auto languages = backend.speech->languages();
  if (const auto code = speech::language_code(request->language, languages); !code && !languages.empty()) {
    return std::unexpected(code.error());
  }
  return speech::check_request(*request).transform(
      [&] { return batch::Order{*request, format == "srt" || format == "vtt" ? format : "", webhook}; });
}

Response store_job(const Backend& backend, const Request& request, const UploadForm& form) {
  const auto job = read_batch_order(backend, form.fields).and_then([&](const batch::Order& order) {
    return dynamic_cast<batch::Service::Upload&>(*form.file)
        .submit(order, request.caller.account, field(request.headers, "idempotency-key"));
  });
  if (!job) return error_reply(job.error());
  Response response = json_reply(batch::describe_job(*job), 202);
  response.headers["Location"] = "/api/v1/transcriptions/" + job->id;
  return response;
}

void receive_job(const Backend& backend, sched::Executor& batches, const Call& call) {
  if (backend.batches == nullptr) return call.exchange->respond(error_reply(speech_is_off()));
  const auto begin = [&](std::optional<std::uint64_t> bytes,
                         speech::Urgency) -> Result<std::unique_ptr<speech::Upload>> {
    return backend.batches->begin_upload(bytes);
  };
  receive_upload(call.exchange, backend.speech->settings(), begin, batches,
                 [backend, exchange = call.exchange](const UploadForm& form) {
                   exchange->respond(store_job(backend, exchange->request(), form));
                 });
}

/// Another account's job is as good as absent.
Result<store::Batch> find_job(store::Database& database, const Call& call) {
  return store::Batches(database).find(call.names.at("id")).and_then([&](store::Batch job) -> Result<store::Batch> {
    if (call.rights().is_owner() || job.owner == call.request().caller.account) return job;
    return fail(Fault::not_found, "there is no such job");
  });
}

Result<Response> show_job(store::Database& database, const Call& call) {
  return find_job(database, call).transform([](const store::Batch& job) {
    return json_reply(batch::describe_job(job));
  });
}

Result<Response> remove_job(store::Database& database, const Call& call) {
  return find_job(database, call)
      .and_then([&](const store::Batch& job) { return store::Batches(database).remove(job.id); })
      .transform([] { return Response{204}; });
}

Result<Response> list_jobs(store::Database& database, const Call& call) {
  const auto owner = call.rights().is_owner() ? std::nullopt : std::optional(call.request().caller.account);
  return page_size(call.request(), 100)
      .and_then([&](int limit) { return store::Batches(database).recent(owner, limit); })
      .transform([](const std::vector<store::Batch>& jobs) {
        auto described = nlohmann::json::array();
        std::ranges::transform(jobs, std::back_inserter(described), batch::describe_job);
        return json_reply({{"transcriptions", described}});
      });
}

}  // namespace

void add_batch_routes(Router& router, const Backend& backend, sched::Executor& batches, sched::Executor& history) {
  const auto with_database = [&database = backend.database](auto handler) {
    return [&database, handler](const Call& call) { return reply_or_error(handler(database, call)); };
  };
  router.add_upload("POST", "/api/v1/transcriptions", std::bind_front(receive_job, backend, std::ref(batches)));
  router.reply_on(history, "GET", "/api/v1/transcriptions", with_database(list_jobs));
  router.reply_on(history, "GET", "/api/v1/transcriptions/{id}", with_database(show_job));
  router.reply_on(history, "DELETE", "/api/v1/transcriptions/{id}", with_database(remove_job));
}

}  // namespace watchword::server
