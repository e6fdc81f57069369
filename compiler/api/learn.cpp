#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "compiler/analyze/evidence.h"
#include "compiler/api/state.h"
#include "runtime/learning/lesson.h"
#include "runtime/solvers/options.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// The params that are fitted, as one row of numbers.
class Fitted {
 public:
  Fitted(const TypedModel& model, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (std::ranges::count(params_, name, &LearnedParam::name) > 0)
        throw usage_error(fmt::format("'{}' is to be fitted twice", name));
      const Array& value = params_.emplace_back(LearnedParam{name, param_value(model, name)}).value;
      for (std::int64_t k = 0; k < value.size(); ++k) {
        if (!std::isfinite(start.emplace_back(value.at(k))))
          throw usage_error(fmt::format("'{}' cannot be fitted from {}", name, value.at(k)),
                            fmt::format("give it a start with --set {}=VALUE", name));
        entry_names.push_back(value.shape().empty() ? name : name + position_in(value.shape(), k));
      }
    }
    constexpr std::size_t most_numbers = 200;
    if (start.size() > most_numbers)
      throw usage_error(fmt::format("at most {} numbers can be fitted at once", most_numbers));
  }

  std::vector<LearnedParam> at(const Theta& theta, const std::vector<std::string>& doubts = {}) const {
    std::vector<LearnedParam> params = params_;
    std::int64_t first = 0;
    for (LearnedParam& param : params) {
      const std::int64_t end = first + param.value.size();
      param.value = Array(param.value.shape(), Theta(theta.begin() + first, theta.begin() + end));
      for (; first < end; ++first) {
        if (doubts.empty() || doubts[first].empty()) continue;
        if (!param.doubt.empty()) param.doubt += "; ";
        param.doubt +=
            param.value.shape().empty() ? doubts[first] : fmt::format("for {}, {}", entry_names[first], doubts[first]);
      }
    }
    return params;
  }

  ParamOverrides over(ParamOverrides others, const Theta& theta) const {
    for (const LearnedParam& param : at(theta)) others[param.name] = Param(param.value).text;
    return others;
  }

  Theta start;
  std::vector<std::string> entry_names;

 private:
  std::vector<LearnedParam> params_;
};

/// Throws for a param that sets a size or is an index, which shows when it is given a fraction.
void require_free(const Spec& spec, const ParamOverrides& others, const Binding& data, const Fitted& fitted) {
  Theta fractions = fitted.start;
  for (double& value : fractions) value += 1e-4 * (value == 0 ? 1 : value);
  for (const LearnedParam& param : fitted.at(fractions)) {
    ParamOverrides nudged = others;
    nudged[param.name] = Param(param.value).text;
    try {
      check(spec, nudged, data);
    } catch (const Error& error) {
      const Diagnostic& cause = error.diagnostics().front();
      throw usage_error(fmt::format("'{}' cannot be fitted, since it may not take any real value", param.name),
                        cause.message, cause.location);
    }
  }
}

void find_observed(const TypedModel& model, const Arrays& given, const std::string& named, ExampleSource& source) {
  const std::vector<InputDescription>& inputs = model.description.inputs;
  std::map<int, bool> is_own;
  for (int term = 0; term < std::ssize(model.costs); ++term) {
    const std::map<int, bool> read = find_evidence(model, term);
    source.is_evidence.push_back(!read.empty());
    for (const auto& [input, own] : read) is_own.try_emplace(input, true).first->second &= own;
  }
  std::vector<std::string> candidates;
  for (const ValueType type : {ValueType::real, ValueType::integer}) {
    if (!candidates.empty() && named.empty()) break;
    for (const auto& [input, own] : is_own) {
      if (own && inputs[input].type == type && given.contains(inputs[input].name))
        candidates.push_back(inputs[input].name);
    }
  }
  if (candidates.empty()) {
    throw usage_error(
        "with no labels, learning needs an observed input, which each site's likelihood reads at that site alone",
        "pass true labels with --labels FIELD=FILE");
  }
  if (named.empty() ? candidates.size() > 1 : std::ranges::count(candidates, named) == 0)
    throw usage_error("the observed input may be " + listed(candidates), "name one of those with --observed");
  source.observed = static_cast<int>(
      std::ranges::find(inputs, named.empty() ? candidates[0] : named, &InputDescription::name) - inputs.begin());
  for (int term = 0; term < std::ssize(model.costs); ++term) {
    if (find_evidence(model, term).contains(source.observed)) source.observers.push_back(term);
  }
}

/// The compiled model, with the numbers of a fresh check of its spec.
Description with_numbers_of(Description compiled, const Spec& spec, const ParamOverrides& params, const Binding& data) {
  // A large clique's diagram merges the states that cost the same under the values at hand.
  const bool has_diagrams =
      std::ranges::any_of(compiled.terms, [](const TermDescription& term) { return term.diagram.has_value(); });
  const auto model = has_diagrams ? lower(spec, params, data, Purpose::solve).model : check(spec, params, data);
  const Description& fresh = model->description;
  std::copy_n(fresh.params.begin(), model->param_names.size(), compiled.params.begin());
  compiled.arrays = fresh.arrays;
  for (std::size_t field = 0; field < fresh.fields.size(); ++field)
    compiled.fields[field].usage_cost = fresh.fields[field].usage_cost;
  for (std::size_t term = 0; term < fresh.terms.size(); ++term)
    compiled.terms[term].diagram = fresh.terms[term].diagram;
  return compiled;
}

LearnMethod choose_method(const std::vector<LabeledExample>& examples, const LearnOptions& options) {
  if (examples.empty()) throw usage_error("there is no example to learn from");
  if (options.fit.empty()) throw usage_error("no param is to be fitted", "name some with --fit");
  require_limits(options.iterations, options.time_limit, options.threads);
  const LearnMethod method =
      options.method.value_or(examples[0].labels.empty() ? LearnMethod::em : LearnMethod::pseudo_likelihood);
  for (const LabeledExample& example : examples) {
    if (example.labels.empty() == (method == LearnMethod::em)) continue;
    throw method == LearnMethod::em ? usage_error("em learns without labels, but an example has some")
                                    : usage_error(fmt::format("{} needs the true labels of every example",
                                                              learn_method_names[static_cast<int>(method)]),
                                                  "pass them with --labels FIELD=FILE");
  }
  return method;
}

}  // namespace

Result<Learned> Model::learn(const std::vector<LabeledExample>& examples, const LearnOptions& options) const {
  return capture([&] {
    if (!state_->loaded) throw usage_error("a UAI or dd file has no params to fit");
    const Stopwatch whole;
    const LoadedSpec& loaded = *state_->loaded;
    const LearnMethod method = choose_method(examples, options);
    for (const std::string& name : options.fit) require_known(name, state_->param_names, "param");
    const Fitted fitted(*check(loaded.spec, loaded.params, {}), options.fit);
    std::vector<Model> models;
    std::deque<Job> jobs;
    std::vector<ExampleSource> sources;
    for (const LabeledExample& example : examples) {
      State& state = *models.emplace_back(with(example.params).value()).state_;
      const ParamOverrides& own = state.loaded.value().params;
      const Binding data = bind_inputs(state.inputs, example.inputs, MissingInputs::refuse);
      check(loaded.spec, own, data);
      require_free(loaded.spec, own, data, fitted);
      const ParamOverrides as_reals = fitted.over(own, fitted.start);
      Job& job = jobs.emplace_back(state, example.inputs, Purpose::solve, nullptr, &as_reals);
      const auto describe = [&, own, data](const Theta& theta) {
        return with_numbers_of(job.description(), loaded.spec, fitted.over(own, theta), data);
      };
      ExampleSource& source = sources.emplace_back(ExampleSource{describe, job.functions(), example.labels});
      if (method == LearnMethod::em) find_observed(*job.typed_model(), example.inputs, options.observed, source);
    }
    const auto compile_seconds = [&] {
      double seconds = 0;
      for (const Job& job : jobs) seconds += job.compile_seconds();
      return seconds;
    };
    Learned learned;
    with_threads(options.threads, [&] {
      Lesson lesson(std::move(sources), fitted.start, fitted.entry_names, options, jobs[0],
                    [&] { return whole.seconds() - compile_seconds(); });
      learned = lesson.run(method);
      learned.params = fitted.at(lesson.theta, lesson.doubts);
    });
    learned.compile_seconds = compile_seconds();
    return learned;
  });
}

}  // namespace mrfc
