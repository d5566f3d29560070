// Runs CUDA kernels on one x86-64 CPU thread with waves of LANES_WIDTH (32 or 64) lanes.
//
// Each thread of a block is a fiber. A fiber stops at every cross-lane step, barrier, volatile access and loop back
// edge. Once no lane of a wave can run, the lanes that stand earliest in the program go on together. Programs are
// built at -O0, where address order is source order, so this gives the reconvergence of a lockstep machine.
#include <link.h>

#include "include/lanes.h"

extern "C" void lanes_switch(void** save, void* load);
asm(".text; lanes_switch: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi);"
    "mov %rsi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");

// libgcc 12 lacks these two. The result is the low 16 bits of the register; returning a __bf16 would recurse.
extern "C" float __truncsfbf2(float v) {
  unsigned raw = __float_as_uint(v);
  return __uint_as_float(v != v ? 0x7fc0 : (raw + 0x7fff + (raw >> 16 & 1)) >> 16);
}
extern "C" float __truncdfbf2(double v) { return __truncsfbf2(v); }

namespace lanes {
constexpr int kMaxThreads = 1024, kMaxDepth = 64, kQuantum = 4096;
constexpr size_t kStackBytes = (128 << 10) + 320;  // Not a power of two, so that stack tops share no cache set.
constexpr u64 kStallSteps = 100'000'000;
struct Frame { Frame* caller; uintptr_t return_to; };
struct Visit { Frame* frame; uintptr_t return_to, pc; };  // The last basic block entered in one call.
struct Fiber {
  void* sp;
  Op op;
  int source, depth, calls;
  uint3 index;
  u64 mask, value, result;
  uintptr_t site[kMaxDepth];  // The call stack, innermost first.
  Visit visits[kMaxDepth];
};
static Fiber fibers[kMaxThreads], *current;
alignas(16) static char stacks[kMaxThreads][kStackBytes];
static void *scheduler_sp, *closure, (*body)(void*);
// When perturbed, blocks, waves and lanes run in reverse order and undefined values change.
static const bool perturb = getenv("LANES_PERTURB");
static const int poison = perturb ? 0x4b : 0x7b;
static u64 steps;

void fail(const char* why, Status status) {
  fprintf(stderr, "lanes: %s in block (%u,%u,%u)\n", why, blockIdx.x, blockIdx.y, blockIdx.z);
  exit(status);
}
void* allocate(size_t n) {
  n = (n + 511) / 256 * 256;
  void* p = aligned_alloc(256, n);
  return p ? memset(p, poison, n) : p;
}
static void park(Op op, uintptr_t pc, Frame* frame) {
  Fiber& f = *current;
  f.op = op, f.site[0] = pc, f.depth = 1;
  for (; frame->caller && f.depth < kMaxDepth; frame = frame->caller) f.site[f.depth++] = frame->return_to;
  lanes_switch(&f.sp, scheduler_sp);
}
#define LANES_HERE static_cast<Frame*>(__builtin_frame_address(0))
u64 meet(Op op, u64 mask, u64 value, int source) {
  current->mask = Mask(mask), current->value = value, current->source = source & (LANES_WIDTH - 1);
  park(op, LANES_HERE->return_to, LANES_HERE->caller);
  return current->result;
}
// Called on entry to each basic block. A lane that jumps backwards waits at the end of its loop for the others.
extern "C" void __sanitizer_cov_trace_pc() {
  if (!current) return;
  Fiber& f = *current;
  Visit now{LANES_HERE->caller, LANES_HERE->caller->return_to, LANES_HERE->return_to};
  while (f.calls && f.visits[f.calls - 1].frame < now.frame) f.calls--;
  if (!f.calls || f.visits[f.calls - 1].frame != now.frame) f.visits[f.calls++] = now;
  if (f.calls == kMaxDepth) fail("calls nest too deeply");
  Visit last = f.visits[f.calls - 1];
  f.visits[f.calls - 1] = now;
  if (last.return_to == now.return_to && now.pc < last.pc) park(Step, last.pc, now.frame);
}
// ThreadSanitizer's hooks, used only to keep volatile accesses in lockstep.
#define LANES_HOOK(N)                       \
  extern "C" void __tsan_##N() {}           \
  extern "C" void __tsan_unaligned_##N() {} \
  extern "C" void __tsan_volatile_##N() { if (current) park(Step, LANES_HERE->return_to, LANES_HERE->caller); }
#define LANES_HOOKS(N) LANES_HOOK(N##1) LANES_HOOK(N##2) LANES_HOOK(N##4) LANES_HOOK(N##8) LANES_HOOK(N##16)
LANES_HOOKS(read) LANES_HOOKS(write) LANES_HOOK(init) LANES_HOOK(vptr_read) LANES_HOOK(vptr_update)

static void enter() {
  body(closure);
  current->op = Done;
  lanes_switch(&current->sp, scheduler_sp);
}
static void resume(Fiber& f) {
  current = &f, rank = &f - fibers, threadIdx = f.index, steps++;
  lanes_switch(&scheduler_sp, f.sp);
  current = nullptr;
}
static int compare_sites(const Fiber& a, const Fiber& b) {
  for (int i = a.depth, j = b.depth; i-- && j--;)
    if (a.site[i] != b.site[j]) return a.site[i] < b.site[j] ? -1 : 1;
  return a.depth - b.depth;
}
// HIP's __hip_check_mask: each mask must be exactly the active lanes that gave that same mask.
static void check_masks(const Fiber* wave, int n, u64 active) {
  for (u64 left = active; left;) {
    const Fiber& f = wave[__builtin_ctzll(left)];
    u64 same = 0;
    for (int i = 0; i < n; i++) same |= u64((active >> i & 1) && wave[i].mask == f.mask) << i;
    left &= ~same;
    if (!f.mask || f.mask == same) continue;
    char why[160];
    snprintf(why, sizeof why, "HIP's mask check traps: mask %#llx was given by lanes %#llx, first by thread %td", f.mask, same, &f - fibers);
    fail(why, BadMask);
  }
}
static void exchange(Fiber* wave, int n, u64 active, u64 at_barrier) {
  if (kHip) check_masks(wave, n, active);
  u64 votes = 0;
  for (int i = 0; i < n; i++) votes |= u64((active >> i & 1) && wave[i].value) << i;
  for (int i = 0; i < n; i++) {
    if (!(active >> i & 1)) continue;
    Fiber& f = wave[i];
    u64 group = f.mask ? f.mask & active : active;
    // NVIDIA waits for every live lane of the mask. AMD never waits.
    if (kNvidia && (f.mask & at_barrier)) fail("deadlock: a mask names a lane that waits at __syncthreads");
    f.result = f.op == Ballot ? votes & group : 0;
    if (f.op == Match)
      for (int j = 0; j < n; j++) f.result |= u64((group >> j & 1) && wave[j].value == f.value) << j;
    if (f.op != Shuffle) continue;
    if (active >> f.source & 1) f.result = wave[f.source].value;
    else f.result = kNvidia && perturb ? 0x4b4b4b4b4b4b4b4b : 0;  // ds_bpermute gives 0.
  }
}
// Moves the earliest lanes of one wave to their next stop. False if all are done or at a barrier.
static bool step_wave(Fiber* wave, int n) {
  u64 active = 0, at_barrier = 0;
  Fiber* first = nullptr;
  for (int i = 0; i < n; i++) {
    at_barrier |= u64(wave[i].op == Barrier) << i;
    if (wave[i].op >= Barrier) continue;
    int order = first ? compare_sites(wave[i], *first) : -1;
    if (order < 0) first = &wave[i], active = 0;
    if (order <= 0) active |= 1ull << i;
  }
  if (!first) return false;
  if (first->op != Step) exchange(wave, n, active, at_barrier);
  for (int k = 0; k < n; k++)
    if (int i = perturb ? n - 1 - k : k; active >> i & 1) resume(wave[i]);
  return true;
}
static void run_block(int n) {
  for (int t = 0; t < n; t++) {
    Fiber& f = fibers[t];
    void** top = reinterpret_cast<void**>(stacks[t] + kStackBytes) - 8;  // Six registers, `enter`, and padding.
    std::fill_n(top, 8, nullptr)[-2] = reinterpret_cast<void*>(enter);
    f.sp = top, f.op = Step, f.depth = f.calls = 0;
    f.index = {t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
  }
  for (u64 since = steps;;) {
    bool running = false;
    for (int k = 0, waves = (n + LANES_WIDTH - 1) / LANES_WIDTH; k < waves; k++) {
      int base = (perturb ? waves - 1 - k : k) * LANES_WIDTH, turns = kQuantum;
      while (turns && step_wave(fibers + base, std::min(LANES_WIDTH, n - base))) turns--;
      running |= !turns;
    }
    if (steps - since > kStallSteps) fail("probable deadlock: 100 million steps without a barrier");
    if (running) continue;
    u64 waiting = 0, votes = 0;
    for (int t = 0; t < n; t++)
      if (fibers[t].op == Barrier) waiting++, votes += fibers[t].value;
    if (!waiting) return;
    for (int t = 0; t < n; t++)
      if (fibers[t].op == Barrier) fibers[t].op = Step, fibers[t].result = votes;
    since = steps;
  }
}
static int poison_static_shared(dl_phdr_info* program, size_t, void*) {
  for (int i = 0; i < program->dlpi_phnum; i++)
    if (program->dlpi_phdr[i].p_type == PT_TLS) memset(program->dlpi_tls_data, poison, program->dlpi_phdr[i].p_memsz);
  return 1;  // The executable comes first; leave the libraries alone.
}
void run_grid(Config c, void (*kernel)(void*), void* captured) {
  if (current) fail("a launch from a kernel is not supported");
  u64 n = u64(c.block.x) * c.block.y * c.block.z, blocks = u64(c.grid.x) * c.grid.y * c.grid.z;
  if (!n || !blocks || n > kMaxThreads || c.shared > kSharedBytes) {
    fprintf(stderr, "lanes: invalid launch of %llu blocks of %llu threads\n", blocks, n);
    last_error = cudaErrorInvalidConfiguration;
    return;
  }
  gridDim = c.grid, blockDim = c.block, body = kernel, closure = captured;
  for (u64 k = 0; k < blocks; k++) {
    u64 b = perturb ? blocks - 1 - k : k;
    blockIdx = {unsigned(b % c.grid.x), unsigned(b / c.grid.x % c.grid.y), unsigned(b / c.grid.x / c.grid.y)};
    dl_iterate_phdr(poison_static_shared, nullptr);
    memset(dynamic_shared, poison, std::min(2 * c.shared + 1024, kSharedBytes));
    run_block(n);
  }
}
}  // namespace lanes
