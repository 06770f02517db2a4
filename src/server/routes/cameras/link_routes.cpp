// Links that stand for a login: to one camera's stream, and to the wall display.
#include "base/url.hpp"
#include "config/alert_settings.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using access::Link;

struct NewLink {
  Link link;
  std::string url;
  std::optional<std::string> rtsp_url;
};

void describe_link(JsonObject& out, const Link& link) {
  out.name("Link");
  out.add("id", link.id);
  out.add("label", link.label);
  out.add("cameras", link.cameras, "Null for all, those added later included");
  out.add("created", link.created);
}

void describe_links(JsonObject& out, const std::vector<Link>& links) { out.add("links", links, describe_link); }

void describe_new_link(JsonObject& out, const NewLink& made) {
  describe_link(out, made.link);
  out.name("NewLink");
  out.add("url", made.url, "It is shown only now");
  out.add("rtsp_url", made.rtsp_url, "Where a stream is published. Null without restream_url");
}

void read_stream_link(Input& in, Link& link) {
  in.allow_no_body();
  in.body("label", link.label, {.about = "What it is for", .most = 200});
}

void read_wall_link(Input& in, Link& link) {
  read_stream_link(in, link);
  in.body("cameras", link.cameras,
          {.about = "Null for all, those added later included", .most = 1000, .nullable = true});
}

struct Links {
  /// A stream's routes name its camera.
  bool is_meant(const Call& call, const Link& link) const {
    return link.kind == kind && (kind == Link::Kind::wall || link.rights().sees(call.id()));
  }

  std::vector<Link> list(const Call& call) const {
    std::ignore = accounts.refresh();
    std::vector<Link> links = accounts.snapshot()->list.all_links();
    std::erase_if(links, [&](const Link& link) { return !is_meant(call, link); });
    return links;
  }

  Result<NewLink> add(const Call& call, Link link) const {
    link.kind = kind;
    if (kind == Link::Kind::stream) link.cameras = {call.id()};
    for (const std::string& camera : link.cameras.value_or(access::CameraSet())) {
      if (const auto found = fleet.snapshot()->find_with_picture(camera); !found) return std::unexpected(found.error());
    }
    std::string secret;
    const auto add_to = [&](access::AccountList& list) {
      return list.add_link(link, call.request().caller.name, utc_now()).transform([&](std::string made) {
        secret = std::move(made);
      });
    };
    return accounts.change(add_to).transform([&] { return with_addresses(call, link, secret); });
  }

  NewLink with_addresses(const Call& call, const Link& link, const std::string& secret) const {
    const config::Configuration configuration = fleet.snapshot()->configuration;
    const std::string origin = origin_for_links(configuration, call.request());
    if (kind == Link::Kind::wall) return {link, formatted("{}/#/wall?link={}", origin, secret)};
    NewLink made{link, formatted("{}/api/v1/cameras/{}/stream.ts?link={}", origin, percent_encode(call.id()), secret)};
    if (auto server = parse_url(configuration.server().restream_url)) {
      server->userinfo.clear();
      made.rtsp_url = server->text() + "/" + link.restream_path();
    }
    return made;
  }

  Result<> revoke(const Call& call) const {
    const std::string& id = call.names.at("link");
    if (!std::ranges::contains(list(call), id, &Link::id)) return fail(Fault::not_found, "there is no such link");
    return accounts.change([&](access::AccountList& list) {
      list.remove_links([&](const Link& link) { return link.id == id; });
      return Result<>();
    });
  }

  Link::Kind kind;
  const camera::Fleet& fleet;
  access::Accounts& accounts;
};

}  // namespace

/// The guard has checked both headers. Behind a proxy, only the first tells whether the browser used TLS.
std::string origin_for_links(const config::Configuration& configuration, const Request& request) {
  if (!configuration.alerts().public_url.empty()) return configuration.alerts().public_url;
  const std::string origin = field(request.headers, "origin");
  return !origin.empty() ? origin : (request.encrypted ? "https://" : "http://") + field(request.headers, "host");
}

void add_link_routes(Router& router, const camera::Fleet& fleet, access::Accounts& accounts) {
  const Links streams{Link::Kind::stream, fleet, accounts};
  const std::string path = "/api/v1/cameras/{id}/stream-links";
  router.add({"POST",
              path,
              Right::camera_admin,
              On::database,
              "addStreamLink",
              "Make an address of this camera's stream that needs no login",
              {201}},
             read_stream_link, std::bind_front(&Links::add, streams), describe_new_link);
  router.add({"GET", path, Right::camera_admin, On::database, "listStreamLinks", "This camera's stream links"},
             std::bind_front(&Links::list, streams), describe_links);
  router.add({"DELETE", path + "/{link}", Right::camera_admin, On::database, "revokeStreamLink",
              "End a stream link, and the streams that use it"},
             std::bind_front(&Links::revoke, streams), no_content);

  const Links walls{Link::Kind::wall, fleet, accounts};
  router.add({"POST",
              "/api/v1/wall-links",
              Right::owner,
              On::database,
              "addWallLink",
              "Make an address of the wall display that needs no login",
              {201}},
             read_wall_link, std::bind_front(&Links::add, walls), describe_new_link);
  router.add({"GET", "/api/v1/wall-links", Right::owner, On::database, "listWallLinks", "The wall display's links"},
             std::bind_front(&Links::list, walls), describe_links);
  router.add({"DELETE", "/api/v1/wall-links/{link}", Right::owner, On::database, "revokeWallLink",
              "End a wall link, and what it shows"},
             std::bind_front(&Links::revoke, walls), no_content);
}

}  // namespace watchword::server
