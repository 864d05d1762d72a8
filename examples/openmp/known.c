// OpenMP programs whose time on P threads is known.
//
//     known CASE [cpu|sleep|compute]
//
// A unit of work is 1 ms of the thread's CPU time; or 10 ms of sleep, so that 64 threads can really
// run at once on any machine; or a fixed amount of arithmetic. Each case gives its time in units.

#include <stdio.h>
#include <string.h>
#include <time.h>

static const char *mode = "cpu";

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void work(double units) {
    if (strcmp(mode, "sleep") == 0) {
        const struct timespec length = {0, (long)(units * 1e7)};
        nanosleep(&length, NULL);
    } else if (strcmp(mode, "compute") == 0) {
        double x = units;
        for (long step = (long)(units * 4e5); step > 0; step--) {
            x = x * 0.999 + 1;
        }
        volatile double kept = x;
        (void)kept;
    } else {
        const double end = cpu_seconds() + units * 1e-3;
        while (cpu_seconds() < end) {
        }
    }
}

// 20 + ceil(200 / P)
static void amdahl(void) {
    work(20);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 200; i++) {
        work(1);
    }
}

// The last thread's iterations: n (384 - n + 1) / 100, where n = 192 / P.
static void triangle(void) {
#pragma omp parallel for schedule(static)
    for (int i = 1; i <= 192; i++) {
        work(i / 50.0);
    }
}

// max(12, ceil(332 / P))
static void dynamic(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i <= 320; i++) {
        work(i == 0 ? 12 : 1);
    }
}

// 8 (1 + ceil(64 / P) / 2)
static void barriers(void) {
#pragma omp parallel
    for (int step = 0; step < 8; step++) {
#pragma omp for schedule(static)
        for (int i = 0; i < 64; i++) {
            work(0.5);
        }
#pragma omp single
        work(1);
    }
}

// 2 + 64, from 5 threads on
static void critical(void) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 128; i++) {
        work(2);
#pragma omp critical
        work(0.5);
    }
}

static void split(int leaves) {
    if (leaves == 1) {
        work(1);
        return;
    }
#pragma omp task
    split(leaves / 2);
#pragma omp task
    split(leaves / 2);
#pragma omp taskwait
}

// 5 + 256 / P
static void tree(void) {
#pragma omp parallel
#pragma omp single
    {
        split(256);
        work(5);
    }
}

// 256 / P + P - 1 up to 16 threads, and 31 from there on
static void wavefront(void) {
    static char cell[17][17];
#pragma omp parallel
#pragma omp single
    for (int i = 1; i <= 16; i++) {
        for (int j = 1; j <= 16; j++) {
#pragma omp task depend(in : cell[i - 1][j], cell[i][j - 1]) depend(out : cell[i][j])
            work(1 + cell[i][j]);
        }
    }
}

int main(int count, char **words) {
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"amdahl", amdahl},     {"triangle", triangle}, {"dynamic", dynamic},
                 {"barriers", barriers}, {"critical", critical}, {"tree", tree},
                 {"wavefront", wavefront}};
    mode = count > 2 ? words[2] : mode;
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    (void)fputs("usage: known CASE [cpu|sleep|compute]\n", stderr);
    return 2;
}
