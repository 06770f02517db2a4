// The certificates that cameras are known by.
#include "base/log.hpp"
#include "base/text.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using AddressPin = std::pair<std::string, access::CertificatePins::Pin>;

void describe_certificate(JsonObject& out, const AddressPin& pinned) {
  out.name("Certificate");
  out.add("address", pinned.first, "The host and port");
  out.add("fingerprint", pinned.second.fingerprint, "The SHA-256 of the pinned certificate");
  out.add("offered", text_or_null(pinned.second.offered),
          "The fingerprint of another that was shown last time, and refused");
}

void describe_certificates(JsonObject& out, const access::CertificatePins::Pins& pins) {
  out.add("certificates", std::vector<AddressPin>(pins.begin(), pins.end()), describe_certificate);
}

void read_fingerprint(Input& in, std::string& fingerprint) {
  in.body("fingerprint", fingerprint,
          {.about = "As in the camera's error. Case, colons and spaces do not matter", .required = true});
}

}  // namespace

void add_certificate_routes(Router& router, access::CertificatePins& certificates) {
  const auto list = [&](const Call&) {
    std::ignore = certificates.refresh();
    return certificates.pins();
  };
  const auto trust = [&](const Call& call, const std::string& fingerprint) {
    return certificates.accept(fingerprint).transform([&] {
      log::info("the camera certificate {} is trusted, at a request from {}", trim(fingerprint), call.request().peer);
    });
  };
  router.add({"GET", "/api/v1/certificates", Right::owner, On::database, "listCertificates",
              "The TLS certificates that cameras must show"},
             list, describe_certificates);
  router.add({"POST", "/api/v1/certificates/trust", Right::owner, On::database, "trustCertificate",
              "Trust a camera's changed certificate in place of the old. The camera connects again within 10 s"},
             read_fingerprint, trust, no_content);
}

}  // namespace watchword::server
