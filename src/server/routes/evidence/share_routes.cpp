#include "access/names.hpp"
#include "access/secrets.hpp"
#include "base/text.hpp"
#include "config/alert_settings.hpp"
#include "config/schedule.hpp"
#include "server/routes/evidence/evidence.hpp"
#include "server/routes/evidence/local_time.hpp"
#include "server/routes/evidence/share_links.hpp"
#include "server/routes/evidence/share_page.hpp"
#include "server/routes/history/clip_cache.hpp"

namespace watchword::server {
namespace {

constexpr std::int64_t seconds_in_a_day = 86'400;

struct ShareOrder {
  store::Share share;
  std::int64_t lifetime = 7 * seconds_in_a_day;
};

void read_share_order(Input& in, ShareOrder& order) {
  in.body("camera", order.share.camera, {.required = true});
  in.range(Place::body, order.share.range, true);
  in.body("lifetime", order.lifetime, {.about = "In seconds", .least = 1, .most = 365.0 * seconds_in_a_day});
  in.body("note", order.share.note, {.about = "Only admins see it", .most = 200, .nullable = true});
  in.require(access::is_one_line(order.share.note), "note", "must be one line of text");
}

void read_shared_camera(Input& in, std::string& camera) { in.query("camera", camera); }
void read_shared_download(Input& in, std::string& download) {
  in.query("download", download, {"1 names the reply as a file"});
}

void describe_share(JsonObject& out, const store::Share& share) {
  out.name("Share");
  out.add("id", share.id);
  out.add("camera", share.camera);
  out.add("from", share.range.from);
  out.add("to", share.range.to);
  out.add("created", share.created);
  out.add("created_by", text_or_null(share.maker));
  out.add("expires", share.expires);
  out.add("note", share.note);
}

void describe_shares(JsonObject& out, const std::vector<store::Share>& shares) {
  out.add("shares", shares, describe_share, "Newest first");
}

struct NewShare {
  store::Share share;
  std::string url;
};

void describe_new_share(JsonObject& out, const NewShare& made) {
  describe_share(out, made.share);
  out.name("NewShare");
  out.add("url", made.url, "It is shown only now");
}

class Sharing {
 public:
  Sharing(const Records& records, const config::SettingsStore& settings, access::Accounts& accounts,
          sched::Executor& footage, EvidenceWorkers workers)
      : records_(records),
        settings_(settings),
        accounts_(accounts),
        links_(records.database, accounts),
        workers_(std::move(workers)),
        bodies_(records.fleet, footage, *workers_),
        sweeping_(repeat_chore("shares", std::chrono::seconds(2), [this] { links_.sweep(); })) {}

  Result<NewShare> add(const Call& call, const ShareOrder& order) const {
    store::Share share = order.share;
    if (!call.rights().sees(share.camera)) return not_your_camera();
    const auto playable = check_known_camera(records_, share.camera)
                              .and_then([&] { return past_part(share.range); })
                              .and_then([&](TimeRange past) {
                                share.range = past;
                                return ServedClip::make_exact(records_, share.camera, past);
                              });
    if (!playable) return std::unexpected(playable.error());

    const std::string secret = access::random_text(24);
    share.id = access::random_text(8);
    share.hash = sha256(secret);
    share.created = utc_now();
    share.expires = share.created + std::chrono::seconds(order.lifetime);
    share.maker = call.request().caller.name;
    if (const auto accounts = accounts_.snapshot(); const access::User* user = accounts->list.find(share.maker))
      share.account = user->id;
    const std::string origin = origin_for_links(settings_.current(), call.request());
    return records_.archive.storage()
        .add_share(share.camera, share.range, [&] { return store::Shares(records_.database).add(share); })
        .transform([&] { return NewShare{share, formatted("{}/share/{}", origin, secret)}; });
  }

  Result<std::vector<store::Share>> list(const Call& call, const std::string& camera) const {
    return links_.in_force().transform([&](std::vector<store::Share> shares) {
      std::erase_if(shares, [&](const store::Share& share) {
        return !call.rights().sees(share.camera) || (!camera.empty() && share.camera != camera);
      });
      return shares;
    });
  }

  Result<> revoke(const Call& call) const {
    return list(call, "").and_then([&](const std::vector<store::Share>& shares) -> Result<> {
      if (!std::ranges::contains(shares, call.id(), &store::Share::id))
        return fail(Fault::not_found, "there is no such share link");
      return store::Shares(records_.database).remove(call.id());
    });
  }

  Response page(const Call& call) const {
    const std::string& secret = call.names.at("secret");
    const auto share = links_.find(secret);
    if (share) return share_page(*share, secret, config::time_zone_named(settings_.current().alerts().time_zone));
    const bool for_person = field(call.request().headers, "accept").contains("text/html");
    return for_person ? share_refusal_page(share.error()) : error_reply(share.error());
  }

  Result<Response> video(const Call& call, const std::string& download) {
    const std::string& secret = call.names.at("secret");
    const auto share = links_.find(secret);
    if (!share) return std::unexpected(share.error());
    const auto clip = cache_.find_or_make(share->id, call.request(), records_.fleet, [&] {
      return ServedClip::make_exact(records_, share->camera, share->range);
    });
    // The cause may name cameras, nodes or folders.
    if (!clip) return fail(Fault::unavailable, "this video cannot be shown just now; try again in a few minutes");
    Response response = bodies_.reply(call.request(), *clip);
    if (!response.long_body.next) return response;
    if (download == "1") {
      response.headers["Content-Disposition"] =
          formatted("attachment; filename=\"video-{}Z.mp4\"", time_for_name(share->range.from).substr(0, 19));
    }
    // Each piece is handed over on a worker, which may ask the database.
    response.long_body.next = [links = links_, secret, next = std::move(response.long_body.next)](auto send) {
      next([links, secret, send = std::move(send)](std::string piece) {
        send(links.find(secret) ? std::move(piece) : std::string());
      });
    };
    return response;
  }

 private:
  const Records records_;
  const config::SettingsStore& settings_;
  access::Accounts& accounts_;
  const ShareLinks links_;
  const EvidenceWorkers workers_;
  ClipCache cache_;
  ClipBodies bodies_;
  std::jthread sweeping_;
};

}  // namespace

void add_share_routes(Router& router, const Records& records, const config::SettingsStore& settings,
                      const access::Gate& gate, const EvidenceWorkers& workers) {
  const auto sharing = std::make_shared<Sharing>(records, settings, gate.accounts(), router.workers(On::disk), workers);
  router.add({"POST",
              "/api/v1/shares",
              Right::admin,
              On::database,
              "addShare",
              "Make a link to a recorded range that needs no account",
              {201}},
             read_share_order, std::bind_front(&Sharing::add, sharing), describe_new_share);
  router.add({"GET", "/api/v1/shares", Right::admin, On::database, "listShares", "The share links in force"},
             read_shared_camera, std::bind_front(&Sharing::list, sharing), describe_shares);
  router.add({"DELETE", "/api/v1/shares/{id}", Right::admin, On::database, "revokeShare", "End a share link"},
             std::bind_front(&Sharing::revoke, sharing), no_content);
  router.add({"GET", "/share/{secret}", Right::anyone, On::database, "getSharePage", "The page of a share link"},
             std::bind_front(&Sharing::page, sharing), bytes_of("text/html"));
  router.add({"GET",
              "/share/{secret}/clip.mp4",
              Right::anyone,
              On::database,
              "getSharedClip",
              "The video of a share link, as H.264",
              {200, 206}},
             read_shared_download, std::bind_front(&Sharing::video, sharing), bytes_of("video/mp4"));
}

}  // namespace watchword::server
