// The C++ peers. `peers NAME SIZE THREADS REPEATS` prints the seconds that the repeats took.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_scan.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

namespace {

struct Case {
    size_t size;
    int threads;
    int repeats;
};

double seconds(int repeats, const std::function<void()> &job) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) {
        job();
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double scan(Case task) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                    static_cast<size_t>(task.threads));
    std::vector<uint64_t> input(task.size);
    std::vector<uint64_t> output(task.size);
    std::iota(input.begin(), input.end(), 0);
    const auto body = [from = input.data(), to = output.data()](
                          const tbb::blocked_range<size_t> range, uint64_t sum, bool final) {
        if (!final) {
            return std::accumulate(from + range.begin(), from + range.end(), sum);
        }
        for (size_t i = range.begin(); i < range.end(); ++i) {
            sum += from[i];
            to[i] = sum;
        }
        return sum;
    };
    const auto job = [&] {
        tbb::parallel_scan(tbb::blocked_range<size_t>(0, task.size, 8192), uint64_t{0}, body,
                           std::plus<>());
    };
    job();
    return seconds(task.repeats, job);
}

double floyd(Case task) {
    const size_t n = task.size;
    std::vector<double> distances(n * n);
    for (size_t i = 0; i < n * n; ++i) {
        distances[i] = i % (n + 1) == 0 ? 0 : static_cast<double>(1 + i * 2654435761 % 1000000);
    }
    return seconds(task.repeats, [&] {
        for (size_t k = 0; k < n; ++k) {
            const double *onward = &distances[k * n];
#pragma omp parallel for num_threads(task.threads)
            for (size_t i = 0; i < n; ++i) {
                if (i == k) {
                    continue;
                }
                double *row = &distances[i * n];
                const double first = row[k];
#pragma omp simd
                for (size_t j = 0; j < n; ++j) {
                    const double detour = first + onward[j];
                    row[j] = detour < row[j] ? detour : row[j];
                }
            }
        }
    });
}

double stencil(Case task) {
    const size_t width = task.size + 2;
    std::vector<double> from(width * width, 1.0);
    std::vector<double> to(from);
    return seconds(task.repeats, [&] {
#pragma omp parallel for num_threads(task.threads)
        for (size_t i = 1; i <= task.size; ++i) {
#pragma omp simd
            for (size_t at = i * width + 1; at < (i + 1) * width - 1; ++at) {
                to[at] = 0.25 * ((from[at - width] + from[at + width]) + (from[at - 1] + from[at + 1]));
            }
        }
        from.swap(to);
    });
}

} // namespace

int main(int count, char **words) {
    const std::vector<std::string> args(words, words + count);
    if (args.size() != 5) {
        std::cerr << "usage: peers scan|floyd|stencil SIZE THREADS REPEATS\n";
        return 2;
    }
    const auto job = args[1] == "scan" ? scan : args[1] == "floyd" ? floyd : stencil;
    std::cout << job({std::stoul(args[2]), std::stoi(args[3]), std::stoi(args[4])}) << '\n';
}
