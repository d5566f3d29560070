#include <cuda_runtime.h>

#ifdef __HIP_PLATFORM_AMD__
#define DOWN(x,n) __shfl_down(x,n) // expect: warp/mixed-width
#else
#define DOWN(x,n) __shfl_down_sync(0xffffffff,x,n)
#endif

__global__ void payoff(const float *spot, float strike, float *total){
  float p=fmaxf(spot[blockIdx.x*blockDim.x+threadIdx.x]-strike,0.f);
  p+=DOWN(p,16); // expect: warp/mixed-width
  p+=DOWN(p,8);
  p+=DOWN(p,4);
  p+=DOWN(p,2);
  p+=DOWN(p,1);
  if((threadIdx.x&(warpSize-1))==0) atomicAdd(total,p);
}

__global__ void payoffSquared(const float *spot, float strike, float *total){
  float p=fmaxf(spot[blockIdx.x*blockDim.x+threadIdx.x]-strike,0.f);
  p*=p;
  p+=DOWN(p,16);
  p+=DOWN(p,8);
  p+=DOWN(p,4);
  p+=DOWN(p,2);
  p+=DOWN(p,1);
  if((threadIdx.x&31)==0) atomicAdd(total,p);
}
