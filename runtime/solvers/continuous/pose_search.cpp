#include "runtime/solvers/continuous/pose_search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "runtime/solvers/continuous/label_fusion.h"
#include "runtime/solvers/continuous/minimizer.h"
#include "runtime/solvers/continuous/sparse_landscape.h"

namespace mrfc {
namespace {

struct Pose {
  Vector matrix;
  Vector costs;              ///< of each piece of evidence
  std::vector<int> options;  ///< the one that gives each cost
};

/// The cliques of one term, with all their transforms tied to one. An option is a label of the term's discrete member.
class Evidence {
 public:
  Evidence(const Problem& problem, const CliqueList& list, int field) : problem_(&problem), all_(list), field_(field) {
    const Description& model = problem.model();
    point_.resize(model.fields.size());
    for (int member = 0; member < list.arity; ++member) {
      const int own = model.terms[list.term].members[member].field;
      if (own == field) {
        for (int k = 0; k < list.size(); ++k) sites_.push_back(list.slots_of(k)[member]);
      } else {
        options_ = std::max(options_, static_cast<int>(model.fields[own].label_count));
      }
    }
    // Each clique gets a slot of its own in the discrete fields, and shares slot 0 in the field of transforms.
    for (std::size_t entry = 0; entry < all_.slots.size(); ++entry) {
      const int own = model.terms[list.term].members[entry % list.arity].field;
      all_.slots[entry] = own == field ? 0 : static_cast<int>(entry) / list.arity;
      if (own != field) point_[own].indices.resize(list.size());
    }
    point_[field].values.resize(element_count(model.fields[field].label_shape));
    whole_.emplace(problem, std::vector{all_}, point_);
  }

  int size() const { return all_.size(); }
  int site_of(int k) const { return sites_[k]; }

  Pose judge(const Vector& matrix) {
    std::ranges::copy(matrix, point_[field_].values.begin());
    Pose pose{matrix, Vector(size(), INFINITY), std::vector<int>(size())};
    for (int option = 0; option < options_; ++option) {
      choose(std::vector(size(), option));
      whole_->read_labels();
      whole_->costs(0, costs_);
      for (int k = 0; k < size(); ++k) {
        if (costs_[k] >= pose.costs[k]) continue;
        pose.costs[k] = costs_[k];
        pose.options[k] = option;
      }
    }
    return pose;
  }

  Vector fit(const Vector& start, const std::vector<int>& subset, const std::vector<int>& options, Easing easing) {
    std::ranges::copy(start, point_[field_].values.begin());
    choose(options);
    SparseLandscape landscape(*problem_, {all_.subset(subset)}, point_);
    landscape.ease(easing);
    minimizer_.minimize(landscape, {.steps = 25, .least_gain = 1e-4});
    return point_[field_].values;
  }

  /// The option under which the costs depend most on the transform: that of an inlier.
  int telling_option(const Vector& matrix) {
    std::ranges::copy(matrix, point_[field_].values.begin());
    Vector strengths(options_);
    for (int option = 0; option < options_; ++option) {
      choose(std::vector(size(), option));
      whole_->read_labels();
      whole_->linearize([&](const Objective::Patch& patch) {
        strengths[option] += std::inner_product(patch.slopes.begin(), patch.slopes.end(), patch.slopes.begin(), 0.0);
      });
    }
    return static_cast<int>(std::ranges::max_element(strengths) - strengths.begin());
  }

 private:
  void choose(const std::vector<int>& options) {
    for (std::size_t field = 0; field < point_.size(); ++field) {
      const auto last = static_cast<int>(problem_->model().fields[field].label_count) - 1;
      for (std::size_t k = 0; k < point_[field].indices.size(); ++k)
        point_[field].indices[k] = std::min(options[k], last);
    }
  }

  const Problem* problem_;
  CliqueList all_;
  int field_;
  std::vector<int> sites_;
  int options_ = 1;
  Labeling point_;
  std::optional<Objective> whole_;
  Vector costs_;
  Minimizer minimizer_;
};

/// What a pose saves on costs that others already reach.
double gain_over(const Pose& pose, const Vector& reached) {
  double gain = 0;
  for (std::size_t k = 0; k < reached.size(); ++k) gain += std::max(reached[k] - pose.costs[k], 0.0);
  return gain;
}

Vector least_of(Vector costs, const Vector& others) {
  std::ranges::transform(costs, others, costs.begin(), [](double a, double b) { return std::min(a, b); });
  return costs;
}

class PoseSearch {
 public:
  PoseSearch(const Problem& problem, const CliqueList& list, int field, const Vector& start, const Monitor& monitor)
      : field_(&problem.model().fields[field]),
        chart_(*field_),
        monitor_(&monitor),
        random_(monitor.options().seed.value_or(0)),
        start_(start),
        evidence_(problem, list, field),
        telling_(evidence_.size(), evidence_.telling_option(start)) {
    while (std::ssize(copies_) < std::min(thread_count(), trials_at_once)) copies_.emplace_back(problem, list, field);
  }

  std::vector<Pose> find(bool wants_several) {
    std::vector<Pose> found{evidence_.judge(start_)};
    Vector reached = found[0].costs;
    for (double& cost : reached) cost = std::min(cost, 1e100);
    constexpr std::size_t most_poses = 9;
    for (double first_gain = 0; found.size() < most_poses;) {
      const Pose pose = best_addition(reached);
      const double gain = gain_over(pose, reached);
      first_gain = std::max(first_gain, gain);
      if (gain <= 0.1 * first_gain) break;
      reached = least_of(reached, pose.costs);
      found.push_back(pose);
      if (!wants_several) break;
    }
    return found;
  }

 private:
  static constexpr int trials_at_once = 16;

  /// The start, turned at random so that no rotation is out of reach.
  Vector random_start() {
    if (field_->group > TransformGroup::similarity) return start_;
    const std::int64_t dim = field_->label_shape[0] - 1;
    Vector step(chart_.freedom());
    for (std::int64_t k = 0; k < dim * (dim - 1) / 2; ++k) step[k] = 2 * std::tan(3 * (random_.share() - 0.5));
    Vector matrix(start_.size());
    chart_.move(start_.data(), step.data(), 1, matrix.data());
    if (field_->group == TransformGroup::orthogonal && random_.below(2) == 0) {
      for (std::int64_t column = 0; column < dim; ++column) matrix[column] = -matrix[column];
    }
    return matrix;
  }

  Pose best_addition(const Vector& reached) {
    const std::int64_t dim = field_->label_shape[0] - 1;
    const auto subset_size = static_cast<int>(std::max<std::int64_t>(
        (chart_.freedom() + dim - 1) / dim, dim - (field_->group == TransformGroup::orthogonal)));
    // Enough to draw ten clean subsets where three in ten of what is left to explain are right.
    const auto trials = static_cast<int>(std::min(std::ceil(10 / std::pow(0.3, subset_size)), 2000.0));
    std::vector<int> open(evidence_.size());
    std::iota(open.begin(), open.end(), 0);
    const double typical = std::accumulate(reached.begin(), reached.end(), 0.0) / evidence_.size();
    std::erase_if(open, [&](int k) { return reached[k] < 0.9 * typical && reached[k] < typical; });
    Pose best{start_, reached};
    double best_gain = 0;
    Vector with_best = reached;
    for (int done = 0; done < trials && !open.empty() && !monitor_->out_of_time(); done += trials_at_once) {
      for (Pose& pose : fit_subsets(open, subset_size, std::min(trials - done, trials_at_once))) {
        const double rough_gain = gain_over(pose, reached);
        // One that explains little that the best does not is the same object again.
        if (rough_gain <= 0.3 * best_gain ||
            gain_over(pose, with_best) < std::min(0.1 * rough_gain, best_gain - rough_gain))
          continue;
        pose = refine(std::move(pose), reached);
        if (const double gain = gain_over(pose, reached); gain > best_gain) {
          best_gain = gain;
          best = std::move(pose);
          with_best = least_of(reached, best.costs);
        }
      }
    }
    return best;
  }

  /// A pose for each of `count` random subsets of the open evidence.
  std::vector<Pose> fit_subsets(const std::vector<int>& open, int subset_size, int count) {
    std::vector subsets(count, std::vector<int>(subset_size));
    std::vector<Pose> poses;
    for (std::vector<int>& subset : subsets) {
      for (int& k : subset) k = open[random_.below(open.size())];
      poses.push_back({random_start()});
    }
    constexpr Easing easing{.rounding = 1e-3, .severity = Easing::least_severity};
    parallel_tasks(std::ssize(copies_), [&](std::int64_t copy) {
      Evidence& own = copies_[copy];
      for (std::int64_t k = copy; k < count; k += std::ssize(copies_))
        poses[k] = own.judge(own.fit(poses[k].matrix, subsets[k], telling_, easing));
    });
    return poses;
  }

  /// Fits to the evidence that the pose explains, for as long as that gains.
  Pose refine(Pose pose, const Vector& reached) {
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds; ++round) {
      std::vector<int> explained;
      for (int k = 0; k < evidence_.size(); ++k) {
        if (pose.costs[k] < reached[k]) explained.push_back(k);
      }
      Pose next = evidence_.judge(evidence_.fit(pose.matrix, explained, pose.options, {.rounding = 1e-3}));
      if (gain_over(next, reached) <= 1.001 * gain_over(pose, reached)) break;
      pose = std::move(next);
    }
    return pose;
  }

  const FieldDescription* field_;
  Chart chart_;
  const Monitor* monitor_;
  Random random_;
  Vector start_;
  Evidence evidence_;
  std::vector<int> telling_;
  std::deque<Evidence> copies_;  ///< for each thread
};

/// The longest list whose cliques read one transform of the field, and no other continuous label.
const CliqueList* find_evidence(const Description& model, const std::vector<CliqueList>& lists, int field) {
  const CliqueList* longest = nullptr;
  for (const CliqueList& list : lists) {
    const std::vector<Member>& members = model.terms[list.term].members;
    const auto is_continuous = [&](const Member& member) { return !model.fields[member.field].is_discrete(); };
    const bool fits =
        std::ranges::count_if(members, is_continuous) == 1 && std::ranges::count(members, field, &Member::field) == 1;
    if (fits && list.size() > (longest ? longest->size() : 0)) longest = &list;
  }
  return longest;
}

/// Enough of the cliques, drawn at random, to show any pose that explains a fair share of them.
CliqueList sample_of(const CliqueList& list, std::uint64_t seed) {
  constexpr int enough = 1500;
  std::vector<int> sample;
  Random random(seed);
  for (int k = 0; k < list.size(); ++k) {
    if (random.below(list.size() - k) < enough - std::ssize(sample)) sample.push_back(k);
  }
  return list.subset(sample);
}

/// Gives a site the pose, and the discrete labels of its evidence that go with it.
void adopt(const Description& model, const CliqueList& list, const Pose& pose, const std::vector<bool>& adopts,
           int field, Labeling& point) {
  for (std::size_t site = 0; site < adopts.size(); ++site) {
    if (adopts[site]) std::ranges::copy(pose.matrix, &point[field].values[site * pose.matrix.size()]);
  }
  const std::vector<Member>& members = model.terms[list.term].members;
  const auto own = std::ranges::find(members, field, &Member::field) - members.begin();
  for (int k = 0; k < list.size(); ++k) {
    for (int member = 0; member < list.arity && adopts[std::max(list.slots_of(k)[own], 0)]; ++member) {
      const int slot = list.slots_of(k)[member];
      const auto last = static_cast<int>(model.fields[members[member].field].label_count) - 1;
      if (member != own && slot != kernel::no_slot)
        point[members[member].field].indices[slot] = std::min(pose.options[k], last);
    }
  }
}

}  // namespace

void search_poses(const Problem& problem, Labeling& point, int field, const Monitor& monitor) {
  const Description& model = problem.model();
  const std::vector<CliqueList> lists = list_continuous_cliques(problem);
  const CliqueList* list = find_evidence(model, lists, field);
  if (!list) return;
  const Vector& values = point[field].values;
  const std::int64_t size = element_count(model.fields[field].label_shape);
  const std::int64_t sites = std::ssize(values) / size;
  const CliqueList sample = sample_of(*list, monitor.options().seed.value_or(0));
  std::vector<Pose> poses =
      PoseSearch(problem, sample, field, {values.begin(), values.begin() + size}, monitor).find(sites > 1);
  Evidence evidence(problem, *list, field);
  for (Pose& pose : poses) pose = evidence.judge(pose.matrix);
  // The first one found explains the most, so it takes the ties. The start comes last.
  std::rotate(poses.begin(), poses.begin() + 1, poses.end());
  Vector least(sites, INFINITY);
  for (const Pose& pose : poses) {
    Vector costs(sites);
    for (int k = 0; k < evidence.size(); ++k) costs[std::max(evidence.site_of(k), 0)] += pose.costs[k];
    std::vector<bool> is_better(sites);
    for (std::int64_t site = 0; site < sites; ++site) {
      is_better[site] = costs[site] < least[site];
      least[site] = std::min(least[site], costs[site]);
    }
    adopt(model, *list, pose, is_better, field, point);
  }
  // Neighbors have their say too, in turns of all the poses until none gains.
  constexpr std::size_t most_turns = 5;
  for (std::size_t turn = 0, idle = 0; sites > 1 && idle < poses.size() && turn < most_turns * poses.size(); ++turn) {
    Labeling proposal = point;
    adopt(model, *list, poses[turn % poses.size()], std::vector(sites, true), field, proposal);
    idle = fuse_labelings(problem, model.fields[field].sites, proposal, point, monitor) ? 1 : idle + 1;
  }
}

}  // namespace mrfc
