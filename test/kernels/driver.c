// The few CUDA calls that must answer before ONNX Runtime will plan a graph. All others just succeed.
#include <stdlib.h>

int cudaMalloc(void **memory, size_t bytes) { return !(*memory = malloc(bytes)); }
int cudaMallocHost(void **memory, size_t bytes) { return cudaMalloc(memory, bytes); }
int cudaGetDeviceCount(int *count) { *count = 1; return 0; }
int cudaGetDevice(int *device) { *device = 0; return 0; }
int cudaRuntimeGetVersion(int *version) { *version = 13000; return 0; }
int cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
int cudaMemGetInfo(size_t *unused, size_t *total) { *unused = *total = 1ul << 34; return 0; }
