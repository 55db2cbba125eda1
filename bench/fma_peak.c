// The GFLOP/s of independent single-precision FMAs on N threads, at the widest vectors that the processor has:
//   cc -O2 -march=native -ffp-contract=fast -fopenmp bench/fma_peak.c -o fma_peak && OMP_NUM_THREADS=N ./fma_peak
#include <omp.h>
#include <stdio.h>

#ifdef __AVX512F__
#define LANES 16
#else
#define LANES 8
#endif
#define CHAINS 12
#define STEPS 2000000L
#define RUNS 200

typedef float vector __attribute__((vector_size(4 * LANES)));

static volatile float factor = 0.999f, sink;

static void work(void) {
  vector sums[CHAINS], scale = (vector){0} + factor;
  for (int chain = 0; chain < CHAINS; chain++) sums[chain] = scale + (float)chain;
  for (long step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
    for (int chain = 0; chain < CHAINS; chain++) sums[chain] = sums[chain] * scale + scale;
  }
  for (int chain = 0; chain < CHAINS; chain++) sink = sums[chain][0];
}

int main(void) {
  double best = 1e9;
  for (int run = 0; run < RUNS; run++) {
    double start = omp_get_wtime();
#pragma omp parallel
    work();
    double time = omp_get_wtime() - start;
    if (time < best) best = time;
  }
  printf("%.0f GFLOP/s\n", 2.0 * LANES * CHAINS * STEPS * omp_get_max_threads() / best / 1e9);
}
