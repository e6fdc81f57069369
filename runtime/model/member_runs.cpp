#include "runtime/model/member_runs.h"

#include <algorithm>
#include <tuple>
#include <vector>

namespace mrfc {
namespace {

/// Whether the slots of a term's members follow from their offsets alone.
bool has_plain_offsets(const Problem& problem, const TermDescription& term) {
  const SitesDescription::Kind kind = problem.model().sites[term.domain.sites].kind;
  return kind != SitesDescription::Kind::cliques && std::ranges::all_of(term.members, [&](const Member& member) {
           return member.variable != none &&
                  (member.is_own() || (!member.conditional && !problem.sites_of(member.field).has_gaps() &&
                                       kind == SitesDescription::Kind::grid));
         });
}

class RunFinder {
 public:
  RunFinder(const Problem& problem, const TermDescription& term, const std::function<void(const MemberRun&)>& visit)
      : problem_(&problem),
        term_(&term),
        visit_(&visit),
        rank_(slide_rank(problem.model(), term.domain)),
        slots_(term.members.size()) {}

  /// Keeps the part of a run in which every member is on the grid.
  void add_by_offsets(const CliqueRun& run) {
    const Shape& shape = problem_->model().sites[term_->domain.sites].shape;
    std::int64_t begin = 0;
    std::int64_t end = run.count;
    for (const Member& member : term_->members) {
      for (int axis = 0; axis < rank_; ++axis) {
        const std::int64_t at = place(run.first, member, axis);
        if (axis + 1 < rank_ && (at < 0 || at >= shape[axis])) return;
        if (axis + 1 == rank_) std::tie(begin, end) = std::pair(std::max(begin, -at), std::min(end, shape[axis] - at));
      }
    }
    for (; begin < end; begin += kernel::run_length) {
      clique_.assign(run.first, run.first + std::ssize(term_->domain.variables) * rank_ + 1);
      for (int entry = rank_ - 1; entry + 1 < std::ssize(clique_); entry += rank_)
        clique_[entry] += static_cast<int>(begin);
      for (std::size_t member = 0; member < slots_.size(); ++member) {
        std::int64_t slot = 0;
        for (int axis = 0; axis < rank_; ++axis)
          slot = slot * shape[axis] + place(clique_.data(), term_->members[member], axis);
        slots_[member] = static_cast<int>(slot);
      }
      count_ = static_cast<int>(std::min<std::int64_t>(kernel::run_length, end - begin));
      finish();
    }
  }

  void add(std::span<const int> clique, const int* slots) {
    if (count_ == 0 || !continues(clique, slots)) {
      finish();
      clique_.assign(clique.begin(), clique.end());
      std::copy_n(slots, slots_.size(), slots_.begin());
    }
    ++count_;
  }

  void finish() {
    if (count_ > 0) (*visit_)({clique_, slots_, count_});
    count_ = 0;
  }

 private:
  std::int64_t place(const int* clique, const Member& member, int axis) const {
    return std::int64_t{clique[member.variable * rank_ + axis]} + member.offset[axis];
  }

  bool continues(std::span<const int> clique, const int* slots) const {
    for (int entry = 0, to_last_axis = rank_ - 1; entry < std::ssize(clique); ++entry) {
      const bool slides = entry + 1 < std::ssize(clique) && to_last_axis == 0;
      if (clique[entry] != clique_[entry] + (slides ? count_ : 0)) return false;
      to_last_axis = slides ? rank_ - 1 : to_last_axis - 1;
    }
    for (std::size_t member = 0; member < slots_.size(); ++member) {
      const SiteSet& sites = problem_->sites_of(term_->members[member].field);
      const int first = slots_[member];
      // In place of a member that is not read, kernels slide from slot 0.
      const bool follows = first == kernel::no_slot ? slots[member] == first && count_ < sites.slot_count()
                                                    : slots[member] == first + count_ &&
                                                          slots[member] % static_cast<int>(sites.shape().back()) != 0;
      if (!follows) return false;
    }
    return count_ < kernel::run_length;
  }

  const Problem* problem_;
  const TermDescription* term_;
  const std::function<void(const MemberRun&)>* visit_;
  int rank_;
  // The run so far.
  std::vector<int> clique_;
  std::vector<int> slots_;
  int count_ = 0;
};

}  // namespace

int slide_rank(const Description& model, const Domain& domain) {
  const SitesDescription& sites = model.sites[domain.sites];
  return sites.kind == SitesDescription::Kind::cliques ? sites.width / 2 : sites.width;
}

void for_member_runs(const Problem& problem, int term, std::int64_t begin, std::int64_t end,
                     const std::function<void(const MemberRun&)>& visit) {
  const CliqueSet& cliques = problem.cliques(term);
  RunFinder finder(problem, problem.model().terms[term], visit);
  if (has_plain_offsets(problem, problem.model().terms[term])) {
    for (std::int64_t block = begin; block < end; ++block)
      cliques.for_runs_of_block(block, [&](const CliqueRun& run) { finder.add_by_offsets(run); });
    return;
  }
  std::vector<int> slots;
  cliques.for_blocks(begin, end, [&](const CliqueBlock& block) {
    problem.find_members(term, block, slots);
    for (int k = 0; k < block.count; ++k) {
      const int* own = &slots[std::int64_t{k} * problem.slots_per_clique(term)];
      if (own[0] != kernel::no_clique) finder.add({block[k], block[k + 1]}, own);
    }
  });
  finder.finish();
}

}  // namespace mrfc
