// Runs a kernel's blocks in turn. Each thread of a block is a fibre that yields at a barrier.
// compile-kernels has the compiler report every load, store and overflow to the hooks at the end.
#include "kernel.h"
#include "machine.h"

#include <cstring>

// Saves the registers that a call preserves, and continues on another stack. swapcontext would do,
// but makes a system call each time.
extern "C" void stand_in_switch(void **save, void *load);
asm(R"(
  .pushsection .text
stand_in_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace stand_in {
namespace {

constexpr unsigned MOST_THREADS = 1024;
constexpr unsigned SEVERAL = MOST_THREADS;
constexpr std::size_t STACK_BYTES = (32 << 10) + 320; // the odd size spreads stacks over the cache
constexpr std::size_t SAVED_REGISTERS = 6;
constexpr std::size_t CELL_BYTES = 4;

struct Fibre {
  void *stack;
  unsigned thread;
  int barrier; // the line at which it waits, or 0 once it has ended
};

// Who last used a cell of shared memory. A phase is the time between two barriers.
struct Cell {
  std::uint64_t phase;
  unsigned thread;
  bool written;
};

// The launch in progress. The machine's lock admits one at a time.
struct {
  const Kernel *kernel;
  Index grid, block, block_index;
  std::vector<void *> parameters;
  std::vector<Region> regions;
  std::vector<Cell> cells;
  bool shared_is_fresh;
  std::uint64_t phase;
  unsigned threads, started, finished;
  Fibre *running;
  void *scheduler;
  const char *mistake;
} now;

alignas(16) char stacks[MOST_THREADS][STACK_BYTES];
Fibre fibres[MOST_THREADS];

void yield() { stand_in_switch(&now.running->stack, now.scheduler); }

// The fibre is never resumed.
void abort_thread(const char *mistake) {
  now.mistake = mistake;
  yield();
}

// A thread that meets no barrier leaves its fibre to the next, so most kernels never switch.
void run_threads() {
  while (now.started < now.threads) {
    now.running->thread = now.started++;
    now.kernel->invoke(now.parameters.data());
    now.finished++;
  }
  now.running->barrier = 0;
  yield();
}

bool resume(Fibre &fibre) {
  now.running = &fibre;
  stand_in_switch(&now.scheduler, fibre.stack);
  return now.mistake == nullptr;
}

Fibre &new_fibre(unsigned slot) {
  // The switch returns into run_threads, with the stack aligned as after a call.
  void **entry = reinterpret_cast<void **>(stacks[slot] + STACK_BYTES) - 2;
  *entry = reinterpret_cast<void *>(run_threads);
  return fibres[slot] = {entry - SAVED_REGISTERS, 0, 0};
}

bool run_block() {
  if (!now.cells.empty() && !now.shared_is_fresh) {
    now.shared_is_fresh = true;
    std::memset(now.kernel->shared_start, 0xff, now.cells.size() * CELL_BYTES); // NaN
  }
  now.phase++;
  now.started = now.finished = 0;
  for (unsigned slot = 0; now.started < now.threads; slot++) {
    if (!resume(new_fibre(slot))) {
      return false;
    }
  }
  while (now.finished < now.threads) {
    for (unsigned slot = 0; slot < now.threads; slot++) {
      if (now.finished > 0 || fibres[slot].barrier != fibres[0].barrier) {
        now.mistake = "a barrier that only some threads reach";
        return false;
      }
    }
    now.phase++;
    for (unsigned slot = 0; slot < now.threads; slot++) {
      if (!resume(fibres[slot])) {
        return false;
      }
    }
  }
  return true;
}

Index unflatten(std::uint64_t flat, Index shape) {
  return {static_cast<unsigned>(flat % shape.x), static_cast<unsigned>(flat / shape.x % shape.y),
          static_cast<unsigned>(flat / shape.x / shape.y)};
}

std::uint64_t volume(Index shape) { return std::uint64_t{shape.x} * shape.y * shape.z; }

bool within(Index shape, Index most) {
  return shape.x - 1 < most.x && shape.y - 1 < most.y && shape.z - 1 < most.z;
}

std::size_t offset(const void *pointer, const void *start) {
  return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start);
}

void share(Cell &cell, bool writes) {
  const unsigned thread = now.running->thread;
  if (cell.phase != now.phase) {
    cell = {now.phase, thread, writes};
    now.shared_is_fresh = false;
  } else if (cell.thread == thread) {
    cell.written |= writes;
  } else if (writes || cell.written) {
    abort_thread("a race in shared memory");
  } else {
    cell.thread = SEVERAL;
  }
}

inline void access(const void *pointer, std::size_t bytes, bool writes) {
  const std::size_t cell = offset(pointer, now.kernel->shared_start) / CELL_BYTES;
  if (cell < now.cells.size()) {
    share(now.cells[cell], writes);
    return;
  }
  for (const Region &region : now.regions) {
    const std::size_t at = offset(pointer, region.start);
    if (at < region.bytes && bytes <= region.bytes - at) {
      return;
    }
  }
  if (offset(pointer, stacks[now.running - fibres]) >= STACK_BYTES) {
    abort_thread(writes ? "a store out of bounds" : "a load out of bounds");
  }
}

void run_grid(const Kernel &kernel, Index grid, Index block, std::vector<Address> &arguments,
              const std::vector<Region> &regions) {
  now.parameters.clear();
  for (Address &argument : arguments) {
    now.parameters.push_back(&argument);
  }
  now.regions = regions;
  now.kernel = &kernel;
  now.grid = grid;
  now.block = block;
  now.threads = static_cast<unsigned>(volume(block));
  now.cells.resize(offset(kernel.shared_end, kernel.shared_start) / CELL_BYTES);
  now.shared_is_fresh = false;
  now.mistake = nullptr;
  for (std::uint64_t flat = 0; flat < volume(grid); flat++) {
    now.block_index = unflatten(flat, grid);
    if (!run_block()) {
      break_context(now.mistake + (" in block " + std::to_string(flat)) + " of " + kernel.name);
    }
  }
}

} // namespace

void launch_grid(const void *stream, const Kernel &kernel, Index grid, Index block,
                 void **parameters) {
  require(within(grid, {0x7fffffff, 65535, 65535}), "an illegal grid");
  require(within(block, {MOST_THREADS, MOST_THREADS, 64}) && volume(block) <= MOST_THREADS,
          "an illegal block");
  require(volume(block) <= kernel.most_threads, "a block beyond the kernel's launch bounds");
  std::vector<Address> arguments(kernel.parameter_count);
  std::vector<Region> regions;
  for (int p = 0; p < kernel.parameter_count; p++) {
    require_host(parameters[p]);
    std::memcpy(&arguments[p], parameters[p], kernel.parameters[p].bytes);
    if (kernel.parameters[p].is_pointer) {
      regions.push_back(region(arguments[p]));
      arguments[p] = reinterpret_cast<Address>(regions.back().start);
    }
  }
  launch(stream, [=, &kernel]() mutable { run_grid(kernel, grid, block, arguments, regions); });
}

Index thread_index() {
  const unsigned thread = now.running->thread;
  return thread < now.block.x ? Index{thread, 0, 0} : unflatten(thread, now.block);
}

Index block_index() { return now.block_index; }

Index block_shape() { return now.block; }

Index grid_shape() { return now.grid; }

void barrier(int line) {
  now.running->barrier = line;
  yield();
}

#define ACCESS_HOOKS(bytes)                                                                        \
  void __tsan_read##bytes(void *pointer) { access(pointer, bytes, false); }                        \
  void __tsan_write##bytes(void *pointer) { access(pointer, bytes, true); }

extern "C" {
ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
void __tsan_read_range(void *pointer, std::size_t bytes) { access(pointer, bytes, false); }
void __tsan_write_range(void *pointer, std::size_t bytes) { access(pointer, bytes, true); }
void __tsan_init() {}
void __ubsan_handle_out_of_bounds(void *, void *) { abort_thread("an index out of bounds"); }
void __ubsan_handle_add_overflow(void *, void *, void *) { abort_thread("an integer overflow"); }
void __ubsan_handle_sub_overflow(void *, void *, void *) { abort_thread("an integer overflow"); }
void __ubsan_handle_mul_overflow(void *, void *, void *) { abort_thread("an integer overflow"); }
void __ubsan_handle_negate_overflow(void *, void *) { abort_thread("an integer overflow"); }
void __ubsan_handle_divrem_overflow(void *, void *, void *) { abort_thread("a bad division"); }
}

} // namespace stand_in
