#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "base/format.hpp"
#include "cluster/agent.hpp"
#include "server/routes/system/monitoring.hpp"

namespace watchword::server {
namespace {

using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Gathers samples under their families, in the order first seen.
class Exposition {
 public:
  void counter(const std::string& name, const std::string& help, const Labels& labels, double value) {
    add(name + "_total", help, MetricType::Counter, labels).counter.value = value;
  }

  void gauge(const std::string& name, const std::string& help, const Labels& labels, double value) {
    add(name, help, MetricType::Gauge, labels).gauge.value = value;
  }

  void summary(const std::string& name, const std::string& help, const Labels& labels,
               const sched::LatencySummary& latency) {
    add(name + "_seconds", help, MetricType::Summary, labels).summary = {
        latency.count,
        latency.sum / 1000,
        {{0.5, latency.p50 / 1000}, {0.95, latency.p95 / 1000}, {0.99, latency.p99 / 1000}, {1, latency.max / 1000}}};
  }

  void histogram(const std::string& name, const std::string& help, const Labels& labels,
                 const sched::Histogram& times) {
    auto& exposed = add(name + "_seconds", help, MetricType::Histogram, labels).histogram;
    exposed.sample_sum = times.sum.count();
    for (std::size_t bucket = 0; bucket < times.counts.size(); ++bucket) {
      exposed.sample_count += times.counts[bucket];
      const bool bounded = bucket < sched::Histogram::bounds.size();
      exposed.bucket.push_back(
          {exposed.sample_count, bounded ? sched::Histogram::bounds[bucket] : std::numeric_limits<double>::infinity()});
    }
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::ClientMetric& add(const std::string& name, const std::string& help, MetricType type, Labels labels) {
    auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
    if (family == families_.end()) family = families_.insert(family, {name, help, type, {}});
    return family->metric.emplace_back(std::move(labels));
  }

  std::vector<prometheus::MetricFamily> families_;
};

void expose_stage(Exposition& out, const Statistics::Stage& stage) {
  const Labels labels{{"stage", stage.name}, {"camera", stage.camera}};
  for (const NamedCount& named : ledger_counts) {
    std::invoke(named.rises ? &Exposition::counter : &Exposition::gauge, out,
                formatted("watchword_stage_{}", named.name), formatted("Items {} in the ledger.", named.name), labels,
                stage.ledger.counts.*named.count);
  }
  out.summary("watchword_stage_wait", "Time that an item waited for a worker.", labels, stage.ledger.wait);
  out.summary("watchword_stage_run", "Time that an item was worked on.", labels, stage.ledger.run);
}

void expose_camera(Exposition& out, const Statistics::Camera& camera) {
  const Labels labels{{"camera", camera.id}};
  const camera::PipelineStats& pipeline = camera.pipeline;
  out.gauge("watchword_camera_online", "1 while its stream comes.", labels,
            camera.status.state == camera::State::online);
  out.gauge("watchword_camera_fps", "Measured frames a second.", labels, pipeline.fps);
  out.gauge("watchword_camera_idle", "1 while only keyframes and samples are decoded.", labels, pipeline.idle);
  out.counter("watchword_camera_frames_read", "Frames received for analysis.", labels, pipeline.frames_read);
  out.counter("watchword_camera_frames_corrupt", "Frames with decoding errors.", labels, pipeline.frames_corrupt);
  out.counter("watchword_camera_restarts", "Connections lost or refused.", labels, camera.status.restarts);
  out.summary("watchword_camera_frame_age", "From a packet's arrival to its tracks.", labels, pipeline.frame_age);
}

void expose_pool(Exposition& out, const std::string& name, const sched::NamedLoad& pool) {
  const Labels labels{{"pool", name}};
  const sched::Load& load = pool.load;
  out.gauge("watchword_pool_threads", "Workers.", labels, load.threads);
  out.gauge("watchword_pool_core_threads", "Workers that stay while idle.", labels, load.core_threads);
  out.gauge("watchword_pool_max_threads", "The most workers that there may be.", labels, load.max_threads);
  out.counter("watchword_pool_dropped", "Jobs that were refused or evicted.", labels,
              load.counts.refused + load.counts.evicted);
  out.gauge("watchword_pool_busy_threads", "Workers that have a job.", labels, load.busy);
  out.gauge("watchword_pool_queue_length", "Jobs that wait.", labels, load.queue_length);
  out.gauge("watchword_pool_predicted_wait_seconds", "For a job that goes last.", labels, load.predicted_wait.count());
  out.counter("watchword_pool_cpu_seconds", "CPU time of the workers.", labels, pool.cpu_time.count());
  for (std::size_t level = 0; level < sched::priority_names.size(); ++level) {
    // Only speech has work of every priority, and each histogram is 18 lines.
    const bool usual = name == "speech" || static_cast<sched::Priority>(level) == sched::Priority::normal;
    if (!usual && load.waits[level].counts == sched::Histogram().counts) continue;
    const Labels both{labels[0], {"priority", std::string(sched::priority_names[level])}};
    out.histogram("watchword_pool_wait", "Time that a job waited for a worker.", both, load.waits[level]);
    out.histogram("watchword_pool_run", "Time that a job ran.", both, load.runs[level]);
  }
}

void expose_health(Exposition& out, const health::Entries& entries) {
  out.gauge("watchword_healthy", "1 while the server has no problem.", {}, entries.empty());
  for (const auto& [problem, since, logged] : entries) {
    out.gauge("watchword_problem", "1 for each problem that /api/v1/health lists.",
              {{"kind", problem.kind},
               {"severity", std::string(choice(problem.severity, severity_names).value)},
               {"camera", problem.camera},
               {"subject", problem.subject}},
              1);
  }
}

void expose_overload(Exposition& out, const overload::Overload& overload) {
  const auto step = std::to_underlying(overload.step);
  out.gauge("watchword_overload_step", "How much is given up, from 0 to 5.", {}, step);
  out.gauge("watchword_overload_info", "The step's name, and why it was taken.",
            {{"name", std::string(camera::step_names.at(step))}, {"reason", overload.reason}}, 1);
}

void expose_storage(Exposition& out, const Statistics& statistics) {
  const archive::StorageStatus& storage = statistics.storage;
  out.gauge("watchword_storage_recording_bytes", "Size of all footage.", {}, storage.recording_bytes);
  out.gauge("watchword_storage_free_bytes", "Free space on the recordings' disk.", {}, storage.free_bytes);
  out.gauge("watchword_storage_ok", "1 while the storage has no problem.", {}, storage.problem.empty());
  out.gauge("watchword_database_up", "1 while the database answers.", {}, statistics.database.problem.empty());
}

void expose_cluster(Exposition& out, const Monitoring::Parts& parts) {
  if (parts.batches != nullptr) {
    out.gauge("watchword_speech_weight", "What the agent check reports, from 0 to 100.", {},
              cluster::speech_weight(parts.speech));
    out.gauge("watchword_batch_backlog", "Batch jobs of all nodes that have not ended.", {}, parts.batches->backlog());
  }
  if (parts.nodes == nullptr) return;
  const auto roster = parts.nodes->roster();
  for (std::size_t state = 0; state < cluster::node_state_names.size(); ++state) {
    out.gauge("watchword_nodes", "Nodes on this database.",
              {{"state", std::string(cluster::node_state_names.at(state))}},
              std::ranges::count(roster->nodes, static_cast<cluster::NodeState>(state), &cluster::Node::state));
  }
  const auto snapshot = parts.fleet.snapshot();
  out.gauge("watchword_cameras_unplaced", "Cameras that no running node holds.", {},
            std::ranges::count_if(snapshot->cameras,
                                  [&](const auto& camera) { return roster->holder(camera->id()) == nullptr; }));
}

void expose_process(Exposition& out) {
  double pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  out.gauge("process_resident_memory_bytes", "Resident memory.", {}, resident_pages * getpagesize());
  out.counter("process_cpu_seconds", "User and system time.", {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

}  // namespace

void add_metrics_route(Router& router, const Monitoring& monitoring) {
  const auto expose = [&](const Call& call) {
    const Statistics statistics = monitoring.statistics(call.rights());
    Exposition out;
    for (const auto& stage : statistics.stages) expose_stage(out, stage);
    for (const auto& camera : statistics.cameras) expose_camera(out, camera);
    for (const auto& [purpose, model] : statistics.models) {
      out.gauge("watchword_model_ready", "1 once the model is loaded.", {{"model", model.name}},
                model.state == infer::ModelStatus::State::ready);
    }
    for (const auto& [name, pool] : sched::named_loads()) expose_pool(out, name, pool);
    expose_health(out, monitoring.health(call.rights()));
    expose_overload(out, monitoring.parts().governor.overload());
    expose_storage(out, statistics);
    expose_cluster(out, monitoring.parts());
    expose_process(out);
    return out.text();
  };
  router.add({"GET", "/metrics", Right::login, On::queries, "getMetrics", "Prometheus metrics"}, expose,
             bytes_of("text/plain; version=0.0.4; charset=utf-8"));
}

}  // namespace watchword::server
