// The command under caps on memory, time and the size of files, and beside other runs.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>

#include "runtime/io/file.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

const std::string program = "'" MRFC_PROGRAM "' ";

/// A sanitized program cannot start with so little address space, so its tests leave these out.
const doctest::test_suite capped("capped");

/// With 1.5 GB of address space and 10 s of CPU, past which it would be killed.
Outcome run_capped(const Folder& folder, const std::string& arguments) {
  return folder.run("ulimit -v 1500000; ulimit -t 10; " + program + arguments + " --threads 1");
}

TEST_CASE("a spec past a limit is refused under caps on memory and time" * capped) {
  const std::string head = "sites: {s: {grid: [5]}}\nlabels: {f: {over: s, count: 2}}\n";
  std::string doubling = "define:\n  g0(x): x\n";
  std::string aliases = "params:\n  a0: &a0 [1, 1]\n";
  for (int k = 1; k <= 60; ++k) {
    doubling += fmt::format("  g{0}(x): g{1}(x + 1) * g{1}(2 * x)\n", k, k - 1);
    aliases += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}]\n", k, k - 1);
  }
  const std::string specs[] = {
      head + doubling + potential("p in s", "g60(f[p])"),
      head + aliases,
      head + potential("p in s", std::string(100000, '(') + "1" + std::string(100000, ')')),
      head + potential("p in s", "sum(f[p + [a + b]] for a in range(100000) for b in range(100000))"),
      "sites: {s: {grid: [5]}}\nlabels: {f: {over: s, count: 1000000000}}\n" + potential("p in s", "f[p]"),
      "sites: {s: {grid: [99999, 99999, 99999]}}\nlabels: {f: {over: s, count: 2}}\n" + potential("p in s", "f[p]")};
  const Folder folder;
  for (const std::string& spec : specs) {
    write_file(folder / "spec.yaml", spec);
    const Outcome outcome = run_capped(folder, "run spec.yaml");
    INFO(outcome.err.substr(0, 300));
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.err.starts_with("spec.yaml:"));
  }
}

TEST_CASE("a model that cannot fit is refused with the figure" * capped) {
  const Folder folder;
  for (const auto& [labels, cost] :
       {std::pair{"count: 250", "abs(f[p] - f[q])"}, {"interval: [0, 1], shape: [8]", "norm(f[p] - f[q])"}}) {
    write_file(folder / "spec.yaml",
               fmt::format("sites: {{s: {{grid: [6000, 6000]}}}}\nlabels: {{f: {{over: s, {}}}}}\n", labels) +
                   "neighborhoods: {n: {over: s, connectivity: 4}}\n" + potential("p, q in n", cost));
    const Outcome outcome = run_capped(folder, "run spec.yaml");
    CHECK(outcome.exit_code == 1);
    check_contains(outcome.err, "GB of memory, and this process has ");
  }
}

TEST_CASE("a write that fails half way leaves the old file, and nothing else") {
  const Folder folder;
  write_file(folder / "f.npy", "old");
  const Outcome outcome = folder.run("trap '' XFSZ; ulimit -f 16; " + program + "run texture -o f=f.npy");
  CHECK(outcome.exit_code == 1);
  check_contains(outcome.err, "f.npy: error: cannot write the file");
  CHECK(read_file(folder / "f.npy") == "old");
  for (const auto& entry : std::filesystem::directory_iterator(folder / ".")) CHECK(entry.path().extension() != ".tmp");
}

TEST_CASE("a format that cannot hold a field is refused before the inputs are read") {
  const Folder folder;
  const auto check_refused = [&](const std::string& arguments, const char* message) {
    const Outcome outcome = folder.run(program + arguments);
    CHECK(outcome.exit_code == 1);
    check_contains(outcome.err, message);
  };
  constexpr const char* cannot_hold = "error: this format cannot hold all the labels of";
  for (const char* arguments : {"run volume -o phase=out.png", "run membrane -o f=out.pgm", "run graph -o f=out.tif",
                                "sample membrane -o f=out.png", "marginals membrane --labeling f=out.png"})
    check_refused(arguments, cannot_hold);
  for (const char* labels : {"range: [-1, 3]", "count: 70000", "count: 2, nullable: true", "values: [0, 1.5, 2]"}) {
    write_file(folder / "spec.yaml", fmt::format("inputs: {{a: 'int[H, W]'}}\nsites: {{s: {{grid: [H, W]}}}}\n"
                                                 "labels: {{f: {{over: s, {}}}}}\n{}",
                                                 labels, potential("p in s", "f[p] == a[p]")));
    check_refused("run spec.yaml -o f=out.png", cannot_hold);
    check_contains(folder.run(program + "run spec.yaml -o f=out.tif").err, "input 'a' is not given");
  }
  check_refused("sample stereo --samples 2 -o d=out.png", "out.png: error: this format holds only one sample");
  check_refused("marginals stereo --entropy d=out.png", "out.png: error: this format holds only whole numbers");
}

TEST_CASE("runs that fill one cache at once agree") {
  const Folder folder;
  const Outcome outcome = folder.run("export MRFC_CACHE_DIR=$PWD/cache; for k in 1 2 3 4; do " + program +
                                     "run texture --set size=8 | head -1 & done; wait");
  CHECK(outcome.err.empty());
  CHECK(outcome.out == fmt::format("{0}{0}{0}{0}", "energy   0 (horizontal 0, vertical 0)\n"));
}

}  // namespace
}  // namespace mrfc::test
