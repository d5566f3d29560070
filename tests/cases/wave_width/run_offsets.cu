#include <cub/cub.cuh>

__global__ void OffsetsInPage(const int *lengths, int *offsets)
{
    typedef cub::WarpScan<int> PageScan;
    __shared__ typename PageScan::TempStorage temp[4];

    int page = threadIdx.x >> 5;
    int item = (blockIdx.x * 4 + page) * 32 + (threadIdx.x & 31);
    PageScan(temp[page]).ExclusiveSum(lengths[item], offsets[item]); // expect: warp/cross-group
}

__global__ void BytesInPage(const int *lengths, int *bytes)
{
    typedef cub::WarpReduce<int, 32> PageSum;
    __shared__ typename PageSum::TempStorage temp[4];

    int page = threadIdx.x >> 5;
    int total = PageSum(temp[page]).Sum(lengths[blockIdx.x * 128 + threadIdx.x]);
    if ((threadIdx.x & 31) == 0) bytes[blockIdx.x * 4 + page] = total;
}
