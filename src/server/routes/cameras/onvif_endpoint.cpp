#include "server/routes/cameras/onvif_endpoint.hpp"

namespace watchword::server {

Result<onvif::Endpoint> endpoint_of(const config::Camera& settings, const Trust& trust) {
  const onvif::Login login{settings.source.username, settings.source.password, trust};
  auto endpoint = onvif::read_endpoint(settings.onvif.url, login);
  if (!endpoint) return fail(Fault::conflict, "camera \"{}\": onvif_url: {}", settings.id, endpoint.error().message);
  // A login in the stream's URL was meant for that host alone.
  const auto stream = parse_url(settings.source.url);
  if (stream && onvif::host_name(*stream) == onvif::host_name(*parse_url(endpoint->url))) {
    return onvif::read_endpoint(endpoint->url, endpoint->login.or_that_of(*stream));
  }
  return endpoint;
}

}  // namespace watchword::server
