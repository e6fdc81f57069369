// What lies behind a Model, for the files that implement its methods.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/api/program.h"
#include "compiler/jit/jit.h"
#include "mrfc/mrfc.h"
#include "runtime/io/models/file_model.h"
#include "runtime/solvers/grid/strip_compiler.h"
#include "runtime/support/memory.h"
#include "runtime/support/stopwatch.h"

namespace mrfc {

struct Conditioned;

/// A spec, and the means to compile it.
struct LoadedSpec {
  LoadedSpec(Spec parsed, const Params& given, const CompileOptions& options);

  Spec spec;
  ParamOverrides params;
  std::shared_ptr<Jit> jit;
  int vector_bytes;
};

/// It has either a spec or a file.
struct Model::State {
  State(LoadedSpec spec, std::shared_ptr<PagePool> pool);
  explicit State(FileModel model);

  std::optional<LoadedSpec> loaded;
  std::optional<FileModel> file;
  std::shared_ptr<PagePool> pool;  ///< null where no memory is kept
  std::vector<InputDescription> inputs;
  std::vector<std::string> param_names;
  std::vector<std::string> field_names;
  std::vector<Shape> field_shapes;    ///< of their arrays, with `unknown` for the sizes that data decides
  std::vector<Array> field_examples;  ///< small arrays that a file must be able to hold to hold theirs
  std::vector<std::string> discrete_fields;
  std::vector<std::string> classes;
};

/// A model with its inputs, for one call of the API. It keeps the time spent compiling apart from the rest.
class Job : public StripCompiler {
 public:
  /// `variant` and `params`, if given, take the place of the model's own spec and params.
  Job(Model::State& state, const Arrays& inputs, Purpose purpose, const Spec* variant = nullptr,
      const ParamOverrides* params = nullptr);

  const Description& description() const;
  const kernel::Function* functions();
  /// Null for a UAI or dd file.
  const TypedModel* typed_model() const { return program_.model.get(); }
  /// The options that the spec's `solver` section sets.
  SolveOptions defaults() const;
  /// The model with its global labels as params, where that puts it on the grid's fast path.
  std::optional<Conditioned> conditioned();

  double compile_seconds() const { return compile_seconds_; }
  double other_seconds() const { return whole_.seconds() - compile_seconds_; }

  int vector_bytes() const override;
  const kernel::StripKernels& compile(const StripShape& shape) override;

  /// What a file of generated C++ exports under `symbol`.
  template <class T>
  const T* load(const std::string& source, const char* symbol) {
    const Stopwatch compiling;
    const T* exported = state_->loaded->jit->load<T>(source, symbol);
    compile_seconds_ += compiling.seconds();
    return exported;
  }

 private:
  Stopwatch whole_;
  Model::State* state_;
  Program program_;
  std::optional<Program> conditioned_;
  double compile_seconds_ = 0;
};

}  // namespace mrfc
