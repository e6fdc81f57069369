#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "compiler/api/program.h"
#include "runtime/io/file.h"
#include "runtime/io/models/file_model.h"
#include "runtime/model/energy.h"
#include "runtime/support/parallel.h"

namespace mrfc::fuzz {

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}

void try_array_format(std::string_view bytes, Array (*decode)(std::string_view), std::string (*encode)(const Array&)) {
  const Array array = decode(bytes);
  require(array.size() <= std::ssize(bytes), "an array has no more values than its file has bytes");
  const std::string written = encode(array);
  try {
    const Array again = decode(written);
    const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    require(again.shape() == array.shape(), "a shape reads back");
    require(std::ranges::equal(again.to_vector<double>(), array.to_vector<double>(), is_same), "values read back");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

void try_spec(const std::string& text) {
  const Spec spec = parse_spec("fuzz.yaml", text);
  for (const Purpose purpose : {Purpose::tables, Purpose::solve})
    lower_conditioned(lower(spec, {}, {}, purpose), spec, {}, {}, purpose);
}

std::filesystem::path file_with(const std::string& name, std::string_view bytes) {
  static const struct Scratch {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("mrfc-fuzz-" + std::to_string(getpid()));
    Scratch() { std::filesystem::create_directory(path); }
    ~Scratch() { std::filesystem::remove_all(path); }
  } folder;
  // Replacing a file would wait for the disk.
  std::filesystem::remove(folder.path / name);
  write_file(folder.path / name, bytes);
  return folder.path / name;
}

void try_model_file(const std::filesystem::path& path, const std::filesystem::path& evidence) {
  const FileModel model = read_model_file(path, evidence);
  if (model.description.sites[0].shape[0] > 1000) return;
  with_threads(1, [&] {
    const Problem problem(model.description, model.functions.data());
    require(!std::isnan(evaluate_energy(problem, blank_labeling(problem)).total), "an energy is a number");
  });
}

}  // namespace mrfc::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  try {
    mrfc::fuzz::try_input({reinterpret_cast<const char*>(bytes), count});
  } catch (const mrfc::Error& error) {
    mrfc::fuzz::require(!error.diagnostics().empty() && !error.diagnostics()[0].message.empty(), "an error says why");
  }
  return 0;
}
