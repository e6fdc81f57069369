#include "runtime/support/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

#include "mrfc/diagnostic.h"

namespace mrfc {
namespace {

double usable_bytes() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) bytes = std::min(bytes, container);
  return bytes;
}

}  // namespace

void require_memory(double bytes, std::string_view purpose) {
  static const double usable = usable_bytes();
  if (bytes <= usable) return;
  throw TooLarge(fmt::format("{} would take {:.1f} GB of memory, and this process may use {:.1f} GB", purpose,
                             bytes / 1e9, usable / 1e9));
}

ZeroedPages::ZeroedPages(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= huge_page;
  const std::size_t mapped = bytes + (is_large ? huge_page : 1);
  start_ = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {start_, [mapped](void* address) { munmap(address, mapped); }};
  if (!is_large) return;
  std::size_t space = mapped;
  std::align(huge_page, bytes, start_, space);
  madvise(start_, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace mrfc
