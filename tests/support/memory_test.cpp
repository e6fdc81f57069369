#include "runtime/support/memory.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "runtime/io/file.h"
#include "runtime/support/free_memory.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

/// The files in which Linux tells about memory.
struct System {
  void write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((root / name).parent_path());
    write_file(root / name, text);
  }
  double free_bytes() const { return free_physical_bytes(root / ""); }

  Folder root;
};

TEST_CASE_FIXTURE(System, "free memory is the least that the machine and each control group above the process leave") {
  CHECK(free_bytes() == INFINITY);
  write("proc/meminfo", "MemTotal:  900 kB\nMemFree:  1 kB\nMemAvailable:  100 kB\n");
  CHECK(free_bytes() == 102400);
  SUBCASE("version 2") {
    write("proc/self/cgroup", "0::/jobs/mine\n");
    write("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
    CHECK(free_bytes() == 102400);
    write("sys/fs/cgroup/jobs/memory.max", "9000\n");
    write("sys/fs/cgroup/jobs/memory.stat", "anon 2000\nfile 6500\nshmem 500\nanon_thp 0\n");
    CHECK(free_bytes() == 6500);
  }
  SUBCASE("version 1, in a container that sees only its own group") {
    write("proc/self/cgroup", "5:cpu:/docker/1f\n4:memory:/docker/1f\n0::/\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
    write("sys/fs/cgroup/memory/memory.stat", "cache 4000\nrss 1\ntotal_rss 3000\ntotal_shmem 0\n");
    CHECK(free_bytes() == 6000);
  }
}

TEST_CASE("arrays that fit one by one are refused together, even before they are filled") {
  const double bytes = 0.6 * std::min(free_physical_bytes(), free_address_bytes());
  const auto take = [&] {
    require_memory(bytes, "an array");
    return ZeroedPages(static_cast<std::size_t>(bytes));
  };
  {
    const ZeroedPages first = take();
    CHECK_THROWS_AS(take(), TooLarge);
  }
  // Pages that a pool keeps for the next solve do not stand in its way.
  const PagePool::Use reuse(std::make_shared<PagePool>());
  take();
  CHECK_NOTHROW(require_memory(bytes, "an array"));
}

}  // namespace
}  // namespace mrfc::test
