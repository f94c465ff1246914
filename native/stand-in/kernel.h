// What compiled kernels and the grid that runs them know of each other.
#pragma once

namespace stand_in {

struct Index {
  unsigned x, y, z;
};

struct Parameter {
  unsigned bytes;
  bool is_pointer;
};

// A module exports one for each kernel, as stand_in_kernel_NAME.
struct Kernel {
  const char *name;
  unsigned most_threads;
  int parameter_count;
  const Parameter *parameters;
  void (*invoke)(void **parameters);
  char *shared_start; // all the shared memory of the module
  char *shared_end;
};

// Checks a launch, copies its arguments and queues it. When its turn comes, every thread of every
// block runs, and a mistake by one of them breaks the context.
void launch_grid(const void *stream, const Kernel &kernel, Index grid, Index block,
                 void **parameters);

// Each is constant while a thread runs.
[[gnu::const]] Index thread_index();
[[gnu::const]] Index block_index();
[[gnu::const]] Index block_shape();
[[gnu::const]] Index grid_shape();

void barrier(int line);

} // namespace stand_in
