#include <cuda_runtime.h>
#include <float.h>

#if defined(__HIPCC__)
#  define SWAP(v, m) __shfl_xor((v), (m)) // expect: warp/mixed-width
#else
#  define SWAP(v, m) __shfl_xor_sync(~0u, (v), (m))
#endif

template<typename T, int W = 32> // expect: warp/mixed-width
__device__ T smallest( T v )
{
  #pragma unroll
  for( int m = 1; m < W; m *= 2 ) v = min( v, SWAP( v, m ) ); // expect: warp/mixed-width
  return v;
}

__global__ void nearest( const float* dist, float* best, int k )
{
  const int point = ( blockIdx.x * blockDim.x + threadIdx.x ) / warpSize;
  float d = FLT_MAX;
  for( int c = threadIdx.x & ( warpSize - 1 ); c < k; c += warpSize ) d = fminf( d, dist[ point * k + c ] );
  d = smallest( d ); // expect: warp/mixed-width
  if( ( threadIdx.x & ( warpSize - 1 ) ) == 0 ) best[ point ] = d;
}
