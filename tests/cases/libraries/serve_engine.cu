#include <NvInfer.h> // expect: library/no-drop-in
#include <cuda_runtime_api.h>

nvinfer1::ICudaEngine* load(nvinfer1::ILogger& log, const void* plan, size_t size) // expect: library/no-drop-in
{
    cudaSetDevice(0);
    auto* runtime = nvinfer1::createInferRuntime(log); // expect: library/no-drop-in
    return runtime->deserializeCudaEngine(plan, size); // expect: library/no-drop-in
}
