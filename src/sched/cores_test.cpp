#include "sched/cores.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace watchword::sched {
namespace {

TEST(Cores, TheTightestQuotaIsFoundInEitherVersionOfCgroups) {
  const auto root = std::filesystem::temp_directory_path() / ("watchword-cgroup-" + std::to_string(getpid()));
  const auto put = [&](const std::string& name, const char* text) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  put("proc/self/cgroup", "0::/outer/inner\n");
  put("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_GT(cgroup_quota(root), 1000);
  put("sys/fs/cgroup/outer/cpu.max", "150000 100000\n");
  EXPECT_EQ(cgroup_quota(root), 1.5);

  put("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/box\n0::/\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/cpu/box/cpu.cfs_quota_us", "50000\n");
  put("sys/fs/cgroup/cpu/box/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_quota(root), 0.5);
  remove_all(root);
}

}  // namespace
}  // namespace watchword::sched
