#include <nvjpeg.h> // expect: library/no-drop-in
#include <thrust/device_vector.h>
#include <thrust/sort.h>

struct Decoder {
  nvjpegHandle_t handle; // expect: library/no-drop-in
  nvjpegJpegState_t state; // expect: library/no-drop-in

  Decoder() {
    nvjpegCreateSimple(&handle); // expect: library/no-drop-in
  }
  void operator()(const unsigned char* file, size_t size, nvjpegImage_t* image) { // expect: library/no-drop-in
    nvjpegDecode(handle, state, file, size, NVJPEG_OUTPUT_RGBI, image, 0); // expect: library/no-drop-in
  }
};

void order(thrust::device_vector<float>& scores) {
  thrust::sort(scores.begin(), scores.end());
}
