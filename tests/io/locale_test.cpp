#include <doctest/doctest.h>

#include <cstdlib>
#include <locale>

#include "runtime/io/file.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

/// Read by LeakSanitizer. The C library's newlocale leaks its copy of LOCPATH.
extern "C" const char* __lsan_default_suppressions() { return "leak:argz_add_sep"; }

namespace mrfc::test {
namespace {

/// While one exists, C and C++ have a locale that writes 1.234,5 and in which the small I is not i.
class TurkishLocale {
 public:
  TurkishLocale() {
    REQUIRE(folder.run("localedef --inputfile tr_TR --charmap ISO-8859-9 ./tr_TR").exit_code == 0);
    setenv("LOCPATH", (folder / "").c_str(), 1);
    std::locale::global(std::locale("tr_TR"));
    REQUIRE(std::to_string(0.5) == "0,500000");
  }
  ~TurkishLocale() {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }

  Folder folder;
};

}  // namespace

TEST_CASE_FIXTURE(TurkishLocale,
                  "a spec with a byte-order mark, CRLF, anchors and comments in any script runs in any locale") {
  write_file(folder / "spec.yaml",
             "\uFEFF# \u5E73\u6ED1\u5316, \u0441\u0433\u043B\u0430\u0436\u0438\u0432\u0430\u043D\u0438\u0435, "
             "\u062A\u0646\u0639\u064A\u0645 \U0001F642\r\n"
             "params: {weight: 1.125}  # gr\u00F6\u00DFer\r\n"
             "inputs: {costs: 'real[N, 2]'}\r\n"
             "sites: {s: {count: N}}\r\n"
             "labels: {f: {over: s, count: 2}}\r\n"
             "potentials:\r\n"
             "  first: &term\r\n"
             "    over: i in s\r\n"
             "    prior: >\r\n"
             "      weight * costs[i, f[i]]\r\n"
             "      + 1000.250\r\n"
             "  second: *term\r\n");
  write_array(folder / "costs.csv", reals({1, 2}, {2000.5, 4000})).value();
  CHECK(read_file(folder / "costs.csv") == "2000.5,4000\n");
  const Model model = load(folder / "spec.yaml").value();
  const Arrays inputs{{"costs", model.read_input("costs", folder / "costs.csv").value()}};
  const double least = 2 * (1.125 * 2000.5 + 1000.25);
  CHECK(model.solve(inputs).value().summary.energy.total == least);
  model.convert(inputs, folder / "model.LG").value();
  CHECK(load(folder / "model.LG").value().solve({}).value().summary.energy.total == least);

  write_array(folder / "COSTS.TIF", inputs.at("costs")).value();
  write_array(folder / "COSTS.PFM", inputs.at("costs")).value();
  for (const char* name : {"COSTS.TIF", "COSTS.PFM"}) CHECK(read_array(folder / name).value().at(0) == 2000.5);
  // With no cache, Clang reads the generated numbers in this locale too.
  const Model lighter = load(folder / "spec.yaml", {{"weight", 0.5}}, {.cache_directory = ""}).value();
  const Solution solution = lighter.solve(inputs).value();
  CHECK(solution.summary.energy.total == 4001);
  const std::string report = lighter.report(inputs, solution).value();
  const std::string source = lighter.emit(inputs).value();

  const std::string command = "'" MRFC_PROGRAM "' run spec.yaml -i costs=costs.csv --set weight=0.25 --gap 0.5 --json";
  check_contains(folder.run("LC_ALL=tr_TR " + command).out, "3000.75");

  std::locale::global(std::locale::classic());
  CHECK(report == lighter.report(inputs, solution).value());
  CHECK(source == lighter.emit(inputs).value());
}

}  // namespace mrfc::test
