#include <cuda_runtime.h>
#include <vector>

#if CUDART_VERSION >= 12080
#define HAVE_BATCH_ENGINE 1
#endif

struct BatchQueue {
#if defined(HAVE_BATCH_ENGINE)
  std::vector<int> jobs;
#endif
  bool idle() const;
};

// Without the engine nothing is ever queued.
bool BatchQueue::idle() const {
#if defined(HAVE_BATCH_ENGINE)
  return this->jobs.empty();
#else
  return true;
#endif
}
