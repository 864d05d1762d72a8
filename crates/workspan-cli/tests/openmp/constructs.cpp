// One case for each of the less usual constructs. Its comment gives its time on 8 threads in ms.

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <thread>

namespace {

double cpu_ms() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) * 1e-6;
}

void work(double ms) {
    const double end = cpu_ms() + ms;
    while (cpu_ms() < end) {
    }
}

// 40
void sections() {
#pragma omp parallel sections
    {
#pragma omp section
        work(40);
#pragma omp section
        work(30);
#pragma omp section
        work(30);
    }
}

// 40
void singles() {
#pragma omp parallel
    for (int i = 0; i < 4; i++) {
#pragma omp single nowait
        work(40);
    }
}

// 40: the long iteration comes last.
void downwards() {
#pragma omp parallel for schedule(monotonic : dynamic)
    for (long i = 80; i >= 0; i--) {
        work(i == 0 ? 30 : 1);
    }
}

// 40
void guided() {
    int sum = 0;
#pragma omp parallel for schedule(guided) reduction(+ : sum)
    for (unsigned i = 0; i < 640; i++) {
        work(0.5);
        sum++;
    }
    if (sum != 640) {
        std::abort();
    }
}

// 40: the inner teams have one thread.
void nested() {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 16; i++) {
#pragma omp parallel for
        for (int j = 0; j < 4; j++) {
            work(5);
        }
    }
}

// 40
void taskloop() {
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < 2; step++) {
#pragma omp taskloop num_tasks(16)
        for (int i = 0; i < 16; i++) {
            work(10);
        }
    }
}

// 40: the wait is for the child, and not for the grandchild.
void orphans() {
#pragma omp parallel
#pragma omp single
    {
#pragma omp task untied
        {
            work(10);
#pragma omp task
            work(30);
        }
#pragma omp taskwait
        work(25);
    }
}

// 40
void undeferred() {
    int datum = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : datum)
        work(15 + datum);
#pragma omp task
        work(30);
#pragma omp task depend(in : datum) if (false)
        work(15);
        work(10);
    }
}

// 40: two locks, of which each is held for that long.
void locks() {
    omp_lock_t pair[2];
    for (omp_lock_t &lock : pair) {
        omp_init_lock(&lock);
    }
#pragma omp parallel for schedule(static, 1)
    for (int i = 0; i < 16; i++) {
        omp_set_lock(&pair[i % 2]);
        work(5);
        omp_unset_lock(&pair[i % 2]);
    }
}

// 40
void ordered() {
#pragma omp parallel for ordered schedule(dynamic)
    for (int i = 0; i < 16; i++) {
        work(8);
#pragma omp ordered
        work(2);
    }
}

// 40
void two_threads() {
#pragma omp parallel num_threads(2)
    work(40);
}

// 40
void forks() {
    sections();
    if (fork() == 0) {
        std::exit(0);
    }
    wait(nullptr);
}

void exits() {
#pragma omp parallel
#pragma omp master
    std::exit(0);
}

void other_thread() { std::thread(sections).join(); }

}  // namespace

int main(int count, char **words) {
    const std::map<std::string, void (*)()> cases = {
        {"sections", sections}, {"singles", singles},         {"downwards", downwards},
        {"guided", guided},     {"nested", nested},           {"taskloop", taskloop},
        {"orphans", orphans},   {"undeferred", undeferred},   {"locks", locks},
        {"ordered", ordered},   {"two-threads", two_threads}, {"forks", forks},
        {"exits", exits},       {"other-thread", other_thread}};
    if (count > 1) {
        cases.at(words[1])();
    }
}
