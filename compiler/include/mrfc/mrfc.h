// The embedding API: load a spec once, then solve it for any number of inputs.
//
//   const auto stereo = mrfc::load("specs/stereo.yaml", {{"lambda", 12.5}}).value();
//   const auto solution = stereo.solve({{"left", left}, {"right", right}}, {.gap = 0.01}).value();
//
// Nothing here prints, exits or aborts. A failure comes back as the diagnostics of a Result.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mrfc/array.h"
#include "mrfc/diagnostic.h"
#include "mrfc/io.h"
#include "mrfc/solve.h"

namespace mrfc {

/// A new value for a param.
struct Param {
  Param(int value);
  Param(double value);
  Param(bool value);
  Param(const std::vector<double>& values);
  /// As it would be written in the spec, such as "[0, 85, 170]".
  Param(std::string text) : text(std::move(text)) {}
  Param(const char* text) : text(text) {}

  std::string text;
};

using Params = std::map<std::string, Param>;

struct CompileOptions {
  /// Where compiled kernels are kept. Unset, it is $MRFC_CACHE_DIR or the user's cache folder. Empty keeps none.
  std::optional<std::filesystem::path> cache_directory;
  /// Empty for this machine, or a level from "x86-64" to "x86-64-v4" that it can run.
  std::string cpu;
  /// The width of the solver's vectors: 16, 32 or 64, or 0 for that of the CPU. Results do not depend on it.
  int vector_bytes = 0;
};

/// What the compiler makes of a spec, in words.
struct Explanation {
  struct Item {
    std::string name;
    std::string text;
  };
  struct Field {
    std::string name;
    std::string labeling_class;  ///< "LP1" to "LP4"
    std::string sites;
    std::string labels;
  };
  struct Potential {
    std::string name;
    std::string cliques;
    std::optional<int> order;  ///< labels in a clique, unless the data decides that
    std::string structure;
  };

  std::string name;
  std::string description;
  std::vector<Item> inputs;
  std::vector<Field> fields;
  std::vector<Potential> potentials;
  std::vector<std::string> plan;
};

struct Evaluation {
  Energy energy;
  double compile_seconds = 0;
};

/// A checked spec with its params. Copies share their compiled kernels, and threads may share one model.
class Model {
 public:
  /// Sorted, such as {"LP1", "LP2"}.
  const std::vector<std::string>& classes() const;
  const std::vector<std::string>& field_names() const;
  /// Fails, with a suggestion, unless the spec has this field.
  Result<Done> check_field(const std::string& name) const;

  /// Reads a file for an input. Its declared type decides what an image with a palette gives.
  Result<Array> read_input(const std::string& name, const std::filesystem::path& path) const;

  Result<Solution> solve(const Arrays& inputs, const SolveOptions& options = {}) const;
  /// `labels` has an array for each field. 0 threads uses every core.
  Result<Evaluation> evaluate(const Arrays& inputs, const Arrays& labels, int threads = 0) const;

  // These need no inputs, but say more with them.
  Result<Explanation> explain(const Arrays& inputs = {}) const;
  /// The C++ that `solve` compiles.
  Result<std::string> emit(const Arrays& inputs = {}) const;

  struct State;
  explicit Model(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

Result<Model> load(const std::filesystem::path& path, const Params& params = {}, const CompileOptions& options = {});

/// `name` stands for the file in diagnostics.
Result<Model> load_text(std::string name, std::string text, const Params& params = {},
                        const CompileOptions& options = {});

}  // namespace mrfc
