// The embedding API: load a spec once, then solve it for any number of inputs.
//
//   const auto stereo = mrfc::load("stereo", {{"lambda", 12.5}}).value();
//   const auto solution = stereo.solve({{"left", left}, {"right", right}}, {.gap = 0.01}).value();
//
// Nothing here prints, exits or aborts. A failure comes back as the diagnostics of a Result.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "mrfc/array.h"
#include "mrfc/diagnostic.h"
#include "mrfc/io.h"
#include "mrfc/learn.h"
#include "mrfc/probability.h"
#include "mrfc/solve.h"

namespace mrfc {

/// A new value for a param.
struct Param {
  Param(int value);
  Param(double value);
  Param(bool value);
  Param(const std::vector<double>& values);
  /// A real, or nested lists of them.
  explicit Param(const Array& values);
  /// As it would be written in the spec, such as "[0, 85, 170]".
  Param(std::string text) : text(std::move(text)) {}
  Param(const char* text) : text(text) {}

  std::string text;
};

using Params = std::map<std::string, Param>;

/// Reads YAML that has a `name: value` for each param.
Result<Params> read_params(const std::filesystem::path& path);
/// Writes such a file, with the `others` after those that were learned.
Result<Done> write_params(const std::filesystem::path& path, const std::vector<LearnedParam>& learned,
                          const Params& others = {});

struct LabeledExample {
  Arrays inputs;
  Arrays labels;  ///< for every field, with NaN where a label is unknown; or for none
  Params params;  ///< those that differ from the model's
};

struct CompileOptions {
  /// Where compiled kernels are kept. Unset, it is $MRFC_CACHE_DIR or the user's cache folder. Empty keeps none.
  std::optional<std::filesystem::path> cache_directory;
  /// Empty for this machine, or a level from "x86-64" to "x86-64-v4" that it can run.
  std::string cpu;
  /// The width of the solver's vectors: 16, 32 or 64, or 0 for that of the CPU. Results do not depend on it.
  int vector_bytes = 0;
  /// For a UAI file: a file of observed labels, or empty.
  std::filesystem::path evidence;
  /// Whether the model keeps a solve's largest arrays for the next one.
  bool keeps_memory = true;
};

/// See docs/embedding.md.
struct AheadOfTimeOptions {
  std::string name;                           ///< of the function that returns the model
  std::map<std::string, std::int64_t> sizes;  ///< of the dimensions that are to be fixed
  std::map<std::string, Element> types;       ///< of inputs; the default is int32 or float64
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

/// What a UAI result file holds.
enum class ResultKind { labeling, marginals };

/// A checked spec with its params, or a UAI or dd file. Copies share their compiled kernels, and threads may share one
/// model.
class Model {
 public:
  /// The same model with some other params. It shares what this one has compiled.
  Result<Model> with(const Params& params) const;
  /// The name and the text of its spec, and the params that were given. `load_text` makes the same model of them.
  std::tuple<std::string, std::string, Params> source() const;

  /// False for a UAI or dd file.
  bool is_spec() const;
  /// Sorted, such as {"LP1", "LP2"}.
  const std::vector<std::string>& classes() const;
  const std::vector<std::string>& field_names() const;
  std::vector<std::string> input_names() const;
  const std::vector<std::string>& param_names() const;
  /// Fails, with a suggestion, unless the spec has this field.
  Result<Done> check_field(const std::string& name) const;
  /// Whether this is the name of a field with discrete labels.
  bool is_discrete(const std::string& field) const;

  /// Reads a file for an input. Its declared type decides what an image with a palette gives, and a table's shape.
  Result<Array> read_input(const std::string& name, const std::filesystem::path& path) const;
  Result<Array> read_labels(const std::string& field, const std::filesystem::path& path) const;
  /// Fails where `write_array` would for a field's labels, as far as that is known without them.
  Result<Done> check_output(const std::string& field, const std::filesystem::path& path) const;

  Result<Solution> solve(const Arrays& inputs, const SolveOptions& options = {}) const;
  Result<Samples> sample(const Arrays& inputs, const ProbabilityOptions& options = {}) const;
  Result<Marginals> marginals(const Arrays& inputs, const ProbabilityOptions& options = {}) const;
  /// `labels` has an array for each field. 0 threads uses every core.
  Result<Evaluation> evaluate(const Arrays& inputs, const Arrays& labels, int threads = 0) const;

  Result<Learned> learn(const std::vector<LabeledExample>& examples, const LearnOptions& options) const;

  /// A picture of a labeling, of shape [H, W, 3].
  Result<Array> draw(const Arrays& inputs, const Arrays& fields) const;
  /// One self-contained page of HTML.
  Result<std::string> report(const Arrays& inputs, const Solution& solution) const;

  /// Writes a discrete model as a .uai or .LG file, with or without .gz or .xz after that.
  Result<Done> convert(const Arrays& inputs, const std::filesystem::path& path) const;
  /// Writes a UAI result, .MPE or .MAP, that numbers variables and labels as `convert` does.
  Result<Done> write_result(const Arrays& inputs, const Solution& solution, const std::filesystem::path& path) const;
  /// The same for .MAR, or .PR, which holds log Z to base 10.
  Result<Done> write_result(const Arrays& inputs, const Marginals& marginals, const std::filesystem::path& path) const;
  /// Fails where `write_result` would for reasons that need no inputs.
  Result<Done> check_result_path(const std::filesystem::path& path, ResultKind kind) const;

  // These need no inputs, but say more with them.
  Result<Explanation> explain(const Arrays& inputs = {}) const;
  /// The C++ that `solve` compiles.
  Result<std::string> emit(const Arrays& inputs = {}) const;
  /// The C++ of a CompiledModel.
  Result<std::string> emit_ahead_of_time(const AheadOfTimeOptions& options) const;

  struct State;
  explicit Model(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

/// Reads a UAI or dd file if the extension is .uai, .LG or .dd, with or without .gz or .xz after it, and else a spec.
/// A plain name that is no file is that of a library model.
Result<Model> load(const std::filesystem::path& path, const Params& params = {}, const CompileOptions& options = {});

/// `name` stands for the file in diagnostics.
Result<Model> load_text(std::string name, std::string text, const Params& params = {},
                        const CompileOptions& options = {});

struct LibraryModel {
  std::string name;
  std::string description;
  std::vector<std::string> inputs;  ///< those that it needs
  std::string text;
};

std::vector<std::string> library_names();
Result<LibraryModel> library_model(const std::string& name);

/// A JSON Schema for specs.
std::string spec_schema();

}  // namespace mrfc
