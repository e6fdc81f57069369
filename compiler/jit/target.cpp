#include "compiler/jit/target.h"

#include <fmt/format.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <clang/Basic/Version.inc>
#include <map>

#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// The feature that tells each level of x86-64 from the one before it.
const std::map<std::string, std::string> levels{
    {"x86-64", "sse2"}, {"x86-64-v2", "sse4.2"}, {"x86-64-v3", "avx2"}, {"x86-64-v4", "avx512bw"}};

}  // namespace

Target find_target(const std::string& cpu) {
  // Floating point is strict, so that an energy is the same on every CPU and in every loop.
  Target target{.flags = {"-triple",
                          llvm::sys::getProcessTriple(),
                          "-x",
                          "c++",
                          "-std=c++20",
                          "-O2",
                          "-vectorize-loops",
                          "-vectorize-slp",
                          "-ffp-contract=off",
                          "-mrelocation-model",
                          "pic",
                          "-pic-level",
                          "2",
                          "-w",
                          "-fbracket-depth",
                          "2048",
                          "-fno-rtti",
                          "-discard-value-names",
                          "-disable-llvm-verifier",
                          "-nostdsysteminc",
                          "-nobuiltininc",
                          "-I",
                          "/mrfc",
                          "-target-cpu",
                          cpu.empty() ? llvm::sys::getHostCPUName().str() : cpu},
                .compiler_version = CLANG_VERSION_STRING};
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  if (cpu.empty()) {
    std::vector<std::string> settings;
    for (const auto& feature : features) settings.push_back((feature.second ? "+" : "-") + feature.first().str());
    std::ranges::sort(settings);
    for (const std::string& setting : settings) target.flags.insert(target.flags.end(), {"-target-feature", setting});
    target.vector_bytes = features.lookup("avx512bw") ? 64 : features.lookup("avx2") ? 32 : 16;
  } else {
    std::vector<std::string> usable;
    for (const auto& [level, feature] : levels) {
      if (features.lookup(feature)) usable.push_back(level);
    }
    if (std::ranges::count(usable, cpu) == 0) {
      throw usage_error(fmt::format("this machine cannot run code for '{}'", cpu),
                        suggest_or_list("", usable, "levels it can run"));
    }
    target.vector_bytes = cpu == "x86-64-v4" ? 64 : cpu == "x86-64-v3" ? 32 : 16;
  }
  if (target.vector_bytes == 64) target.flags.emplace_back("-mprefer-vector-width=512");
  return target;
}

}  // namespace mrfc
