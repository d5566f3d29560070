#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#define cufftSafe(call) do { if ((call) != CUFFT_SUCCESS) return -1; } while (0)

int solve(cufftComplex *field, int n, cublasHandle_t blas, curandGenerator_t rng)
{
    cufftHandle plan;
    const float scale = 1.f / n / n;
    curandGenerateNormal(rng, (float *)field, 2 * n * n, 0.f, 1.f);
    cufftSafe(cufftPlan2d(&plan, n, n, CUFFT_C2C));
    cufftSafe(cufftExecC2C(plan, field, field, CUFFT_FORWARD));
    cublasCsscal(blas, n * n, &scale, field, 1);
    return cufftDestroy(plan);
}
