#include <stdio.h>

#include "scale.h"

int32_t offset(int32_t count) { return count + 10; }

int main(void) {
  terrace_model *model = terrace_load(&scale_program, 2);
  if (!model) return 1;
  const float x[] = {1, 2, 3};
  const int32_t pair[] = {4, 5};
  for (int64_t size = 3; size >= 0; size--) {
    terrace_tensor scaled;
    int32_t squares[2], calls;
    if (scale_call(model, x, &size, 0.5f, pair, &scaled, squares, &calls) != 0) {
      puts(terrace_error());
      continue;
    }
    printf("%g %d %d %d\n", ((float *)scaled.data)[scaled.shape[0] - 1], squares[0], squares[1], calls);
  }
  terrace_free(model);
  return 0;
}
