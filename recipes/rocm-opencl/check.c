// Compiles and runs an OpenCL kernel. Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 1;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_DEVICE_NOT_FOUND) return 77;

  const char* source =
      "kernel void square(global int* values) { values[get_global_id(0)] *= values[get_global_id(0)]; }";
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;

  int values[] = {2, 3};
  const size_t count = 2;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_kernel square = clCreateKernel(program, "square", NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  if (clSetKernelArg(square, 0, sizeof buffer, &buffer) ||
      clEnqueueNDRangeKernel(queue, square, 1, NULL, &count, NULL, 0, NULL, NULL) ||
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL))
    return 1;
  return values[0] == 4 && values[1] == 9 ? 0 : 1;
}
