// A stand-in for NVIDIA's driver and cuBLAS, whose GPUs accept all work and compute nothing.
// It lets the real backend run as far as the check against the CPU, which such a GPU must fail.
//
// It has the GPUs that CUDA_VISIBLE_DEVICES lists. IDLE_FAULT names a function that is to fail.
// IDLE_DRIVER is its version of CUDA, IDLE_CAPABILITY its cards' major compute capability, and
// IDLE_COMPILE_SECONDS the time that it takes to load a module.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int setting(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

static int status(const char *function) {
	const char *fault = getenv("IDLE_FAULT");
	return fault && !strcmp(fault, function);
}

// listed is the card that has that place in CUDA_VISIBLE_DEVICES, or -1. A negative one ends the list.
static int listed(int place) {
	const char *list = getenv("CUDA_VISIBLE_DEVICES");
	int card = -1, length;
	for (; place >= 0; place--, list += length + (list[length] == ','))
		if (!list || sscanf(list, "%d%n", &card, &length) != 1 || card < 0) return -1;
	return card;
}

int cuInit(void) { return listed(0) < 0 ? 100 : status(__func__); }
int cuDeviceGetCount(int *count) { for (*count = 0; listed(*count) >= 0;) ++*count; return 0; }
int cuDeviceGet(int *device, int place) { *device = place; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "idle card %d", listed(device)); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = 1 << 30; return 0; }
int cuDeviceGetAttribute(int *value, int attribute) {
	enum { major = 75, minor = 76, memory_pools = 115 };
	*value = attribute == major ? setting("IDLE_CAPABILITY", 9) : attribute == minor || attribute == memory_pools ? 0 : 9;
	return 0;
}
int cuDriverGetVersion(int *version) { *version = setting("IDLE_DRIVER", 13000); return 0; }
int cuGetErrorString(int code, const char **text) { *text = "planted fault"; return 0; }
int cuMemcpyDtoHAsync_v2(void *host, void *device, size_t bytes) { memset(host, 0, bytes); return 0; }
int cuModuleLoadData(size_t *module) {
	for (unsigned left = setting("IDLE_COMPILE_SECONDS", 0); left > 0;) left = sleep(left);
	*module = 1;
	return 0;
}

#define IDLE(function) int function(void) { return status(#function); }
#define NEW(function) int function(size_t *handle) { static size_t last; *handle = last += 1 << 30; return status(#function); }

NEW(cuDevicePrimaryCtxRetain) NEW(cuStreamCreate) NEW(cuEventCreate) NEW(cuMemAlloc_v2)
NEW(cuModuleGetFunction) NEW(cublasCreate_v2)

IDLE(cuGetErrorName) IDLE(cuDevicePrimaryCtxRelease) IDLE(cuCtxSetCurrent) IDLE(cuCtxGetCurrent) IDLE(cuCtxSynchronize)
IDLE(cuStreamSynchronize) IDLE(cuStreamDestroy_v2) IDLE(cuStreamWaitEvent)
IDLE(cuEventRecord) IDLE(cuEventSynchronize) IDLE(cuEventDestroy_v2) IDLE(cuEventElapsedTime)
IDLE(cuMemFree_v2) IDLE(cuMemGetInfo_v2) IDLE(cuMemHostAlloc) IDLE(cuMemFreeHost) IDLE(cuMemsetD8_v2) IDLE(cuMemsetD8Async)
IDLE(cuMemcpyHtoD_v2) IDLE(cuMemcpyDtoH_v2) IDLE(cuMemcpyDtoD_v2) IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpyDtoDAsync_v2)
IDLE(cuModuleLoadDataEx) IDLE(cuModuleUnload) IDLE(cuLaunchKernel)
IDLE(cublasDestroy_v2) IDLE(cublasGetVersion_v2) IDLE(cublasSetStream_v2) IDLE(cublasSetMathMode)
IDLE(cublasGemmEx) IDLE(cublasGemmStridedBatchedEx)
