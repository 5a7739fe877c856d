// The few CUDA calls that must answer before ONNX Runtime will plan or run a graph. All others just succeed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cudaMalloc(void **memory, size_t bytes) { return !(*memory = malloc(bytes)); }
int cudaMallocHost(void **memory, size_t bytes) { return cudaMalloc(memory, bytes); }
int cudaGetDeviceCount(int *count) { *count = 1; return 0; }
int cudaGetDevice(int *device) { *device = 0; return 0; }
int cudaRuntimeGetVersion(int *version) { *version = 13000; return 0; }
int cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
int cudaMemGetInfo(size_t *unused, size_t *total) { *unused = *total = 1ul << 34; return 0; }

// Kinds 1 and 2 cross the bus, to the device and from it.
int cudaMemcpy(void *target, const void *source, size_t bytes, int kind) {
  if (getenv("LOG_COPIES") && (kind == 1 || kind == 2)) dprintf(1, "%s %zu\n", kind == 1 ? "up" : "down", bytes);
  memmove(target, source, bytes);
  return 0;
}
int cudaMemcpyAsync(void *target, const void *source, size_t bytes, int kind) { return cudaMemcpy(target, source, bytes, kind); }

// The opening fields of CUDA 13's cudaDeviceProp, from which kernels work out their grids.
struct Properties {
  char names[288];
  size_t memory, sharedMemory;
  int registers, warpSize;
  size_t pitch;
  int threads, blockSize[3], gridSize[3];
  size_t constantMemory;
  int major, minor;
  size_t alignments[2];
  int multiprocessors;
};
int cudaGetDeviceProperties(struct Properties *properties) {
  *properties = (struct Properties){
      .memory = 1ul << 34, .sharedMemory = 49152, .registers = 65536, .warpSize = 32, .threads = 1024,
      .blockSize = {1024, 1024, 64}, .gridSize = {2147483647, 65535, 65535}, .major = 9, .multiprocessors = 132};
  return 0;
}
