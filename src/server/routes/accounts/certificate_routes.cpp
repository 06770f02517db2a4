// The certificates that cameras are known by.
#include <nlohmann/json.hpp>

#include "access/certificate_pins.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "server/routes/accounts/account_fields.hpp"
#include "server/routes/accounts/account_routes.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

Response list_certificates(access::CertificatePins* certificates, const Call& /*call*/) {
  std::ignore = certificates->refresh();
  auto listed = nlohmann::json::array();
  for (const auto& [address, pin] : certificates->pins()) {
    listed.push_back({{"address", address}, {"fingerprint", pin.fingerprint}, {"offered", text_or_null(pin.offered)}});
  }
  return json_reply({{"certificates", listed}});
}

Response trust_certificate(access::CertificatePins* certificates, const Call& call) {
  const auto body = object_body(call.body, {"fingerprint"});
  const Result<> given = body.and_then([](const auto& object) { return require_texts(object, {"fingerprint"}); });
  if (!given) return error_reply(given.error());
  const auto fingerprint = body->at("fingerprint").get<std::string>();
  return reply_or_error(certificates->accept(fingerprint).transform([&] {
    log::info("the camera certificate {} is trusted, at a request from {}", trim(fingerprint), call.request().peer);
    return Response{204};
  }));
}

}  // namespace

void add_certificate_routes(Router& router, access::CertificatePins& certificates, sched::Executor& history) {
  router.reply_on(history, "GET", "/api/v1/certificates", std::bind_front(list_certificates, &certificates));
  router.reply_on(history, "POST", "/api/v1/certificates/trust", std::bind_front(trust_certificate, &certificates));
}

}  // namespace watchword::server
