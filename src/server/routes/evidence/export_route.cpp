#include <ranges>

#include "base/log.hpp"
#include "config/alert_settings.hpp"
#include "config/schedule.hpp"
#include "server/routes/evidence/evidence.hpp"
#include "server/routes/evidence/export_stream.hpp"
#include "server/routes/evidence/local_time.hpp"

namespace watchword::server {
namespace {

constexpr std::size_t most_exported_cameras = 16;
constexpr long most_exports = 4;

void read_export_order(Input& in, ExportOrder& order) {
  std::string cameras;
  std::string timestamps;
  static constexpr std::array<std::string_view, 2> flag{"0", "1"};
  in.query("cameras", cameras, {"Their ids with commas between or, if one holds a comma, each followed by /", true});
  for (const auto part : std::views::split(cameras, cameras.contains('/') ? '/' : ',')) {
    const std::string id(part.begin(), part.end());
    if (!id.empty() && order.cameras.size() <= most_exported_cameras &&
        !std::ranges::contains(order.cameras, id, &ExportOrder::Camera::id)) {
      order.cameras.push_back({id});
    }
  }
  in.require(!order.cameras.empty() && order.cameras.size() <= most_exported_cameras, "cameras",
             formatted("must name 1 to {} cameras", most_exported_cameras));
  in.range(Place::query, order.range, true);
  in.query("timestamps", timestamps, {.about = "1 adds a copy with the time drawn in", .choices = flag});
  order.timestamps = timestamps == "1";
  in.query("time_lapse", order.time_lapse,
           {.about = "Adds a time-lapse that is this many times as fast", .least = 2, .most = 10'000});
}

/// One reply's export. One step is under way at a time.
struct Download {
  Download(const Records& records, ExportOrder order, std::shared_ptr<int> taken)
      : stream(records, std::move(order)), slot(std::move(taken)) {}

  ExportStream stream;
  std::shared_ptr<int> slot;
  std::atomic<bool> whole = false;
};

using SendPiece = std::function<void(std::string)>;

/// Each step is a job, so that exports and shared video take turns. Nothing is made that the client has not asked for.
void send_next_piece(archive::Masker& workers, const std::shared_ptr<Download>& download, SendPiece send) {
  if (download->whole) return send({});
  workers.post([&workers, download, send = std::move(send)](const std::stop_token& stop) mutable {
    if (stop.stop_requested()) return false;
    auto piece = download->stream.step(stop);
    if (!piece) {
      log::warning("an export was broken off: {}", piece.error().message);
      send({});
      return false;
    }
    download->whole = download->stream.is_done();
    piece->empty() ? send_next_piece(workers, download, std::move(send)) : send(std::move(*piece));
    return true;
  });
}

class Exports {
 public:
  Exports(const Records& records, const config::SettingsStore& settings, EvidenceWorkers workers)
      : records_(records), settings_(settings), workers_(std::move(workers)) {}

  Result<Response> start(const Call& call, ExportOrder order) const {
    if (!std::ranges::all_of(order.cameras, [&](const auto& camera) { return call.rights().sees(camera.id); }))
      return not_your_camera();
    const auto slot = slots_;
    if (slot.use_count() - 1 > most_exports)
      return fail(Fault::overloaded, "{} exports are under way already; try again when one has ended", most_exports);
    if (const Result<> planned = plan(order); !planned) return std::unexpected(planned.error());
    order.maker = call.request().caller.name;
    order.created = utc_now();
    order.zone = &config::time_zone_named(settings_.current().alerts().time_zone);

    Response response{200, "application/zip"};
    response.headers["Content-Disposition"] =
        formatted("attachment; filename=\"watchword-{}Z.zip\"", time_for_name(order.range.from).substr(0, 19));
    const auto download = std::make_shared<Download>(records_, std::move(order), slot);
    response.long_body = {.next = std::bind_front(send_next_piece, std::ref(*workers_), download),
                          .is_whole = [download] { return download->whole.load(); }};
    return response;
  }

 private:
  Result<> plan(ExportOrder& order) const {
    const auto past = past_part(order.range);
    if (!past) return std::unexpected(past.error());
    order.range = *past;
    for (ExportOrder::Camera& camera : order.cameras) {
      auto made = check_known_camera(records_, camera.id).and_then([&] {
        records_.archive.flush(camera.id, order.range);
        return archive::ExportPlan::make(records_.archive.catalog(), camera.id, order.range);
      });
      if (!made) return std::unexpected(made.error());
      camera.plan = std::move(*made);
    }
    if (std::ranges::all_of(order.cameras, [](const auto& camera) { return camera.plan.stretches.empty(); }))
      return fail(Fault::not_found, "there is no footage of these cameras in this range");
    return {};
  }

  const Records records_;
  const config::SettingsStore& settings_;
  const EvidenceWorkers workers_;
  const std::shared_ptr<int> slots_ = std::make_shared<int>();  ///< Counted by those who share it.
};

}  // namespace

void add_export_route(Router& router, const Records& records, const config::SettingsStore& settings,
                      const EvidenceWorkers& workers) {
  router.add({"GET", "/api/v1/export.zip", Right::login, On::database, "getExport",
              "A range of some cameras as a ZIP, with a manifest and checksums; 404 without footage"},
             read_export_order, std::bind_front(&Exports::start, std::make_shared<Exports>(records, settings, workers)),
             bytes_of("application/zip"));
}

}  // namespace watchword::server
