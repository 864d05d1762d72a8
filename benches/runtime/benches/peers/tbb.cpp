// The workloads of workloads.rs on oneTBB.
// Usage: tbb WORKERS REGIONS PAUSE_US JOB ARGUMENT...
// Prints the checksum, then the wall and CPU seconds of all the regions.

#include <oneapi/tbb.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Micros = std::chrono::microseconds;
using std::uint64_t;

template <class A, class B> uint64_t add(const A &first, const B &second) {
  uint64_t left = 0;
  uint64_t right = 0;
  tbb::parallel_invoke([&] { right = second(); }, [&] { left = first(); });
  return left + right;
}

uint64_t fib(uint64_t n) {
  return n < 2 ? n : add([=] { return fib(n - 1); }, [=] { return fib(n - 2); });
}

struct Node {
  uint64_t value;
  std::unique_ptr<Node> left, right;
};

std::unique_ptr<Node> tree(uint64_t nodes) {
  return nodes == 0 ? nullptr : std::make_unique<Node>(Node{1, tree(nodes / 2), tree(nodes / 2)});
}

uint64_t sum(const Node *node) {
  return node == nullptr ? 0
                         : node->value + add([=] { return sum(node->left.get()); },
                                             [=] { return sum(node->right.get()); });
}

uint64_t queens(uint64_t empty, uint64_t rising, uint64_t falling, uint64_t choices) {
  if (choices == 0) {
    return empty == 0 ? 1 : 0;
  }
  const uint64_t queen = choices & -choices;
  const uint64_t rest = empty ^ queen;
  const uint64_t up = (rising | queen) << 1U;
  const uint64_t down = (falling | queen) >> 1U;
  return add([=] { return queens(rest, up, down, rest & ~(up | down)); },
             [=] { return queens(empty, rising, falling, choices ^ queen); });
}

uint64_t search(uint64_t seed, uint64_t depth) {
  const uint64_t mixed = (seed + 1) * 0x9E3779B97F4A7C15;
  const uint64_t state = (mixed ^ (mixed >> 32U)) * 0xD6E8FEB86659FD93;
  if (depth == 0 || state >> 62U == 0) {
    return 1;
  }
  return 1 + add([=] { return search(state, depth - 1); }, [=] { return search(~state, depth - 1); });
}

uint64_t leaves(uint64_t pending, uint64_t count, const std::function<void()> &leaf) {
  if (pending > 0) {
    return add([&] { return leaves(pending - 1, count, leaf); }, [] { return 0; });
  }
  if (count > 1) {
    return add([&] { return leaves(0, count / 2, leaf); },
               [&] { return leaves(0, count - count / 2, leaf); });
  }
  leaf();
  return 1;
}

uint64_t spawns(uint64_t count) {
  tbb::task_group group;
  for (uint64_t index = 0; index < count; ++index) {
    group.run([index] { asm volatile("" : : "r"(index)); });
  }
  group.wait();
  return 0;
}

uint64_t loop(std::vector<float> &values) {
  tbb::parallel_for(tbb::blocked_range<size_t>(0, values.size()), [&](const auto &range) {
    for (size_t index = range.begin(); index < range.end(); ++index) {
      values[index] = values[index] * 0.5F + 1.0F;
    }
  });
  return 0;
}

std::function<uint64_t()> prepare(const std::string &job, const std::vector<uint64_t> &arguments) {
  const uint64_t n = arguments.at(0);
  if (job == "fib") {
    return [=] { return fib(n); };
  }
  if (job == "tree") {
    return [root = std::shared_ptr<Node>(tree(n))] { return sum(root.get()); };
  }
  if (job == "queens") {
    return [all = (uint64_t{1} << n) - 1] { return queens(all, 0, 0, all); };
  }
  if (job == "search") {
    return [=] { return search(1, n); };
  }
  if (job == "spawns") {
    return [=] { return spawns(n); };
  }
  if (job == "loop") {
    return [values = std::vector<float>(n, 1)]() mutable { return loop(values); };
  }
  if (job == "spin" || job == "sleep") {
    const std::function<void()> leaf = [=, time = Micros(n)] {
      const auto end = Clock::now() + time;
      while (Clock::now() < end) {
        if (job == "sleep") {
          std::this_thread::sleep_until(end);
        }
      }
    };
    return [=] { return leaves(arguments.at(1), arguments.at(2), leaf); };
  }
  return [] { return add([] { return 0; }, [] { return 0; }); };
}

} // namespace

int main(int argc, char **argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const int workers = std::stoi(words.at(1));
  const int regions = std::stoi(words.at(2));
  const Micros pause(std::stoi(words.at(3)));
  std::vector<uint64_t> arguments;
  for (size_t index = 5; index < words.size(); ++index) {
    arguments.push_back(std::stoull(words[index]));
  }
  const auto job = prepare(words.at(4), arguments);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, workers);
  tbb::task_arena(workers).execute([&] {
    leaves(0, workers, [] { std::this_thread::sleep_for(Micros(2000)); });
    const auto start = Clock::now();
    const std::clock_t cpu = std::clock();
    uint64_t checksum = 0;
    for (int region = 0; region < regions; ++region) {
      checksum = job();
      std::this_thread::sleep_for(pause);
    }
    const std::chrono::duration<double> wall = Clock::now() - start;
    std::cout << checksum << ' ' << wall.count() << ' '
              << static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC << '\n';
  });
}
