#include "runtime/support/parallel.h"

#include <doctest/doctest.h>

#include <random>
#include <set>
#include <stdexcept>
#include <string>

#include "runtime/support/lists.h"

namespace mrfc::test {
namespace {

void on_any_threads(const std::function<void()>& check) {
  for (const int threads : {1, 2}) with_threads(threads, check);
}

TEST_CASE("the error of the lowest task comes out, after all the tasks below it") {
  on_any_threads([] {
    std::atomic<int> below = 0;
    const auto body = [&](std::int64_t task) {
      if (task >= 4990) throw std::runtime_error(std::to_string(task));
      ++below;
    };
    CHECK_THROWS_WITH(parallel_tasks(10000, body), "4990");
    CHECK(below == 4990);
  });
}

TEST_CASE("attempts are taken in order, and one that is not taken cannot fail") {
  on_any_threads([] {
    std::vector<int> squares(6);
    std::vector<int> taken;
    const auto attempt = [&](int k) { squares[k] = k < 5 ? k * k : throw std::runtime_error("late"); };
    parallel_attempts(6, attempt, [&](int k) { return taken.emplace_back(squares[k]) < 9; });
    CHECK(taken == std::vector{0, 1, 4, 9});
    CHECK_THROWS_WITH(parallel_attempts(6, attempt, [](int) { return true; }), "late");
  });
}

TEST_CASE("each stage of a band runs once, after the stage before of that band and its neighbors") {
  for (const auto [bands, stages] : {std::pair(1, 3), {19, 3}, {20, 3}, {41, 3}, {500, 9}, {77, 1}}) {
    with_threads(2, [&, bands = bands, stages = stages] {
      std::vector<int> done(bands);
      std::atomic<int> faults = 0;
      sweep_bands(bands, stages, [&](int stage, std::int64_t band) {
        for (std::int64_t near = std::max<std::int64_t>(band - 1, 0); near <= band + 1 && near < bands; ++near)
          faults += done[near] != stage && (near == band || done[near] != stage + 1);
        ++done[band];
      });
      CHECK(faults == 0);
      CHECK(std::ranges::count(done, stages) == bands);
    });
  }
}

TEST_CASE("lists keep their entries in order, whether the keys are near the items or anywhere") {
  constexpr int keys = 30011;
  constexpr int items = 50000;
  std::mt19937 random(3);
  for (const int spread : {5, keys}) {
    std::vector<int> key_of(items);
    std::vector<std::vector<int>> expected(keys);
    for (int item = 0; item < items; ++item)
      expected[key_of[item] = static_cast<int>((item / 2 + random() % spread) % keys)].push_back(item);
    on_any_threads([&] {
      const Incidence lists(keys, items, [&](int item, auto visit) { visit(key_of[item], item); });
      const Paged<int> starts = starts_of<int>(keys, [&](int key) { return static_cast<int>(expected[key].size()); });
      int wrong = 0;
      for (int key = 0; key < keys; ++key)
        wrong += !std::ranges::equal(lists[key], expected[key]) || lists[key].data() - lists[0].data() != starts[key];
      CHECK(wrong == 0);
      CHECK(starts.back() == items);
    });
  }
}

TEST_CASE("a paged vector fills what it gains, even where it held other values before") {
  on_any_threads([] {
    Paged<int> values(300000, 7);
    values.resize(5);
    values.resize(200000);
    const Paged<int> copy = values;
    values.assign(3, 1);
    CHECK(std::ranges::count(copy, 7) == 5);
    CHECK(std::ranges::count(copy, 0) == 199995);
    CHECK(values == Paged<int>{1, 1, 1});
  });
}

TEST_CASE("a long vector that is made again and again takes no more memory") {
  drop_spare_pages();
  std::set<const void*> places;
  std::vector<std::vector<char>> others;
  for (int turn = 0; turn < 20; ++turn) {
    const Paged<char> values(huge_page, 1);
    places.insert(values.data());
    others.emplace_back(100000);
  }
  CHECK(places.size() == 1);
}

}  // namespace
}  // namespace mrfc::test
