#include "runtime/probability/sampling.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "runtime/probability/samplers/choice.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

// In the units of `Chains::work`.
constexpr double first_round_work = 1e8;
constexpr double warm_up_work = 3e9;
constexpr double sampling_work = 4e9;

/// The R-hat up to which chains of this many draws count as mixed. Few draws leave it noisy.
double tolerated_r_hat(double at_least, std::size_t draws) {
  return std::max(at_least, std::sqrt(1 + 16 / static_cast<double>(draws)));
}

std::size_t length_of(const std::vector<Series>& statistics) { return statistics[0][0].size(); }

/// What the last round of the warm-up showed.
struct Pilot {
  Mixing mixing;
  std::size_t draws = 0;
  double correlation_sweeps = 1;
  bool has_settled = false;
  bool is_stuck = false;  ///< the chains stayed at different energies
};

/// Each round is as long as all before it, until the chains agree within one or the budget is spent.
std::optional<Pilot> warm_up(ProbabilityRun& run, Chains& chains) {
  const auto draws = static_cast<int>(std::clamp(first_round_work / chains.work(1), 32.0, 1024.0));
  chains.skip(draws / 2);
  std::optional<Pilot> pilot;
  double energy_r_hat = 1;
  constexpr double far_apart = 2;
  for (int gap = 1;; gap *= 2) {
    const std::vector<Series> statistics = chains.draw(draws, gap);
    if (run.is_over()) return pilot;
    const Mixing mixing = worst_of(statistics);
    pilot = {mixing, length_of(statistics), mixing.correlation_time * gap};
    if (mixing.r_hat <= tolerated_r_hat(1.02, draws) && mixing.correlation_time <= std::max(4.0, draws / 20.0)) {
      pilot->has_settled = true;
      return pilot;
    }
    energy_r_hat = mixing_of(statistics[0]).r_hat;
    // The next round would end past half of the time.
    if (run.share_spent() > 0.25) return pilot;
    // On a large model the budget would not last through the first drift, so chains that nearly agree get more.
    const bool is_promising = gap < 4 && mixing.r_hat < far_apart;
    if (2 * draws * chains.work(gap) > (is_promising ? 8 : 0.5) * warm_up_work) break;
  }
  if (energy_r_hat < far_apart || chains.share_a_start()) return pilot;
  // Samples of poor local minima would be of no use to anyone.
  run.log_step("",
               "the chains stuck at different energies, so they start again from a labeling of low energy and explore "
               "only around it");
  pilot->is_stuck = true;
  chains.restart_at(run.find_minimum());
  chains.skip(chains.sweeps() / 8);
  return pilot;
}

int choose_thinning(const Chains& chains, const std::optional<Pilot>& pilot, int draws) {
  if (!pilot || draws == 1) return 1;
  // Where the warm-up was not enough, more of the same is unlikely to be.
  const double budget = pilot->has_settled ? sampling_work : sampling_work / 3;
  const double affordable = (budget / draws - chains.work(0)) / (chains.work(1) - chains.work(0));
  // At twice the correlation time, a geometric decay leaves a correlation of 2%.
  return static_cast<int>(std::max(1.0, std::min(std::ceil(2 * pilot->correlation_sweeps - 1.25), affordable)));
}

/// Judges by the samples themselves, unless the warm-up saw more.
void judge(Sampling& sampling, const std::vector<Series>& statistics, const std::optional<Pilot>& pilot,
           bool share_a_start) {
  constexpr std::size_t fewest_draws = 8;
  constexpr std::size_t enough_draws = 64;
  const bool is_stuck = pilot && pilot->is_stuck;
  const bool by_samples =
      !is_stuck && length_of(statistics) >= (pilot ? std::min(pilot->draws, enough_draws) : fewest_draws);
  if (!by_samples && !pilot) return;
  const Mixing mixing = by_samples ? worst_of(statistics) : pilot->mixing;
  // Chains that never left a common start may be caught there.
  if (!mixing.varies && share_a_start) return;
  sampling.r_hat = mixing.r_hat;
  sampling.is_mixed =
      !is_stuck && mixing.r_hat <= tolerated_r_hat(1.1, by_samples ? length_of(statistics) : pilot->draws);
  const double time = by_samples ? mixing.correlation_time
                      : is_stuck ? INFINITY
                                 : pilot->correlation_sweeps / sampling.thinning;
  const double least = *sampling.is_mixed ? std::min(sampling.samples, sampling.chains) : 1;
  sampling.effective_samples = std::clamp<double>(sampling.samples / time, least, sampling.samples);
}

/// Arrays of one shape and type, as one with a first axis that counts them.
class Stack {
 public:
  void add(const Array& array, int expected) {
    array.visit([&]<class T>(std::span<const T> values) {
      if (shape_.empty()) {
        values_.emplace<std::vector<T>>().reserve(values.size() * expected);
        (shape_ = array.shape()).insert(shape_.begin(), 0);
      }
      auto& all = std::get<std::vector<T>>(values_);
      all.insert(all.end(), values.begin(), values.end());
    });
    ++shape_[0];
  }

  Array take() {
    return std::visit([&](auto& values) { return Array(shape_, std::move(values)); }, values_);
  }

 private:
  template <class... T>
  using Vectors = std::variant<std::vector<T>...>;

  Shape shape_;
  Vectors<std::uint8_t, std::uint16_t, std::int32_t, std::int64_t, float, double> values_;
};

}  // namespace

void draw_samples(ProbabilityRun& run, const std::string& solver, int count, const DrawVisitor& visit) {
  const ProbabilityOptions& options = run.options;
  const ChosenSampler chosen = choose_sampler(run.problem, solver, run.poll());
  run.log_step(chosen.name, chosen.description);
  const bool is_exact = chosen.sampler->is_exact();
  Sampling sampling{.chains = is_exact ? std::min(count, 4) : options.chains.value_or(4), .thinning = 1};
  const int draws = (count + sampling.chains - 1) / sampling.chains;
  Chains chains(run, *chosen.sampler, sampling.chains);
  std::optional<Pilot> pilot;
  if (!is_exact) {
    options.burn_in ? chains.skip(*options.burn_in) : void(pilot = warm_up(run, chains));
    sampling.burn_in = chains.sweeps();
    sampling.thinning = options.thinning.value_or(choose_thinning(chains, pilot, draws));
    if (sampling.burn_in + 1.0 * draws * sampling.thinning > 2e9)
      throw Error("a chain may take at most 2,000,000,000 sweeps");
  }
  chains.allow_tuning(false);
  const DrawVisitor keep = [&](const Labeling& labeling, double energy) {
    if (sampling.samples == count) return;
    ++sampling.samples;
    visit(labeling, energy);
  };
  const std::vector<Series> statistics = chains.draw(draws, sampling.thinning, keep);
  if (sampling.samples < count) run.end_early();
  if (sampling.samples == 0) chains.visit_present(keep);
  if (is_exact) {
    sampling.effective_samples = sampling.samples;
    sampling.is_mixed = true;
  } else {
    judge(sampling, statistics, pilot, chains.share_a_start());
  }
  run.summary.sampling = sampling;
}

Samples sample(ProbabilityRun& run) {
  const int count = run.options.samples.value_or(1);
  double entries = 0;
  for (const FieldLabels& field : blank_labeling(run.problem))
    entries += static_cast<double>(field.indices.size() + 2 * field.values.size());
  require_memory(3 * sizeof(int) * entries * count, "the samples");
  Samples samples;
  std::map<std::string, Stack> stacks;
  draw_samples(run, run.options.solver.value_or("auto"), count, [&](const Labeling& labeling, double energy) {
    for (const auto& [name, array] : to_arrays(run.problem, labeling)) stacks[name].add(array, count);
    samples.energies.push_back(energy);
  });
  for (auto& [name, stack] : stacks) samples.fields[name] = stack.take();
  samples.summary = run.finish();
  return samples;
}

}  // namespace mrfc
