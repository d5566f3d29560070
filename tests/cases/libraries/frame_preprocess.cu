#include <cuda_runtime.h>
#include <nppi.h> // expect: library/no-drop-in

void to_gray_blurred(const Npp8u* host_rgb, Npp8u* rgb, Npp8u* gray, Npp8u* out, int w, int h, NppStreamContext ctx) { // expect: library/no-drop-in
  cudaMemcpyAsync(rgb, host_rgb, (size_t)w * h * 3, cudaMemcpyHostToDevice, ctx.hStream);
  const NppiSize whole{w, h}; // expect: library/no-drop-in
  const NppiSize inner{w - 2, h - 2}; // expect: library/no-drop-in
  nppiRGBToGray_8u_C3C1R_Ctx(rgb, 3 * w, gray, w, whole, ctx); // expect: library/no-drop-in
  nppiFilterGauss_8u_C1R_Ctx(gray + w + 1, w, out + w + 1, w, inner, NPP_MASK_SIZE_3_X_3, ctx); // expect: library/no-drop-in
  cudaStreamSynchronize(ctx.hStream);
}
