// What every command does: load the model, read its files, and guard and report its outputs.
#pragma once

#include <chrono>
#include <string>

#include "compiler/cli/options.h"
#include "mrfc/mrfc.h"

namespace mrfc::cli {

struct SharedArguments {
  Options options();

  std::string spec;
  Named params;
  std::string params_file;
  Named inputs;
  std::string evidence;
  std::string cpu;
  int threads = 0;
  bool json = false;
};

struct Seconds {
  double compile = 0;
  double load = 0;
  double solve = 0;
  double total = 0;
};

/// To standard output. Throws if that fails.
void print(const std::string& text);

class Session {
 public:
  /// Loads the model.
  explicit Session(SharedArguments arguments);

  const SharedArguments& arguments() const { return arguments_; }
  /// Those of the file, and over them those of --set.
  const Params& params() const { return params_; }
  const Model& model() const { return model_; }

  /// Keeps outputs from replacing a file that the command reads. `role` is such as "the starting labels of 'f'".
  void protect(const std::string& path, const std::string& role);
  void protect_start(const Named& labels);
  /// Throws if the path is that of a protected file, an input or an earlier output. Call it before any long work.
  void claim_output(const std::string& path);
  /// The same for arrays by field. It also throws for an unknown field or format.
  void claim_arrays(const Named& files);
  /// The same for labelings. It also throws for a format that cannot hold them.
  void claim_labels(const Named& files);
  // These do nothing for an empty path.
  void claim_picture(const std::string& path);
  void claim_result(const std::string& path, ResultKind kind);

  // These read every file before they throw, so that one run reports them all.
  Arrays read_inputs();
  Arrays read_labels(const Named& files);

  /// Holds back the errors of an output, so that the others and the report are still written.
  void note(const Result<Done>& written);
  void write_arrays(const Named& files, const Arrays& arrays);
  void write_picture(const std::string& path, const Arrays& inputs, const Arrays& fields);
  /// Prints the report, then throws the errors that were held back.
  void finish(const std::string& report) const;

  /// The times so far, given those of the call that did the work. With no `solve`, that is all the rest.
  Seconds seconds(double compile, std::optional<double> solve = {}) const;

 private:
  using Clock = std::chrono::steady_clock;

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  Arrays read_all(const Named& files,
                  Result<Array> (Model::*read)(const std::string&, const std::filesystem::path&) const);

  Clock::time_point start_ = Clock::now();
  SharedArguments arguments_;
  Params params_;
  Model model_;
  Seconds seconds_;
  Named taken_;  ///< paths by their role
  Diagnostics held_back_;
};

}  // namespace mrfc::cli
