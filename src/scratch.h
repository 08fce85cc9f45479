// The one source of working memory. ffi.c takes it from R, which frees it when the call ends, even
// by an error. So only the main thread may ask, and kernels do so in their `x_new()` alone.
#pragma once

#include <stddef.h>

// Zeroed memory that starts on a cache line, and shares none with other memory.
void *scratch(size_t count, size_t size);

static inline double *scratch_doubles(size_t count) { return scratch(count, sizeof(double)); }
