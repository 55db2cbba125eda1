#ifndef TERRACE_RUNTIME_H
#define TERRACE_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What an object file defines. */
typedef struct terrace_program terrace_program;
/* A loaded program with its memory and its threads. It takes one call at a time. */
typedef struct terrace_model terrace_model;
/* Elements in row-major order, and the size of each dimension. */
typedef struct terrace_tensor {
  void *data;
  const int64_t *shape;
} terrace_tensor;

/* Loads a program to run on this many threads, or with 0 on one for each core. Gives NULL on failure. */
terrace_model *terrace_load(const terrace_program *program, uint32_t threads);
/* Gives 0 on success. An input's shape is read only if its type has dynamic sizes. A result that has data is copied
   there. Any other is set to memory of the model, which is good until the next call. */
int terrace_call(terrace_model *model, const terrace_tensor *inputs, terrace_tensor *results);
/* Why the last failed call on this thread failed. */
const char *terrace_error(void);
void terrace_free(terrace_model *model);

#ifdef __cplusplus
}
#endif

#endif
