// A plain OpenCL program with no pragmas, for trying `pragmatune optimize`.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { Count = 1000003, Steps = 300 };
static float samples[Count + 2];

static void check(cl_int status) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(1);
  }
}

int main(void) {
  static char text[4096];
  FILE *file = fopen("blur.cl", "r");
  if (!file || !fread(text, 1, sizeof text - 1, file)) {
    perror("blur.cl");
    return 1;
  }
  fclose(file);

  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);
  const char *source = text;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL));
  cl_kernel blur = clCreateKernel(program, "blur", &status);
  check(status);

  for (int i = 0; i < Count + 2; ++i)
    samples[i] = i / 100 % 7;
  cl_mem buffers[2];
  for (int i = 0; i < 2; ++i) {
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof samples, samples, &status);
    check(status);
  }

  const int n = Count;
  const size_t local = 2;
  const size_t global = (n + local - 1) / local * local;
  for (int step = 0; step < Steps; ++step) {
    check(clSetKernelArg(blur, 0, sizeof n, &n));
    check(clSetKernelArg(blur, 1, sizeof(cl_mem), &buffers[step % 2]));
    check(clSetKernelArg(blur, 2, sizeof(cl_mem), &buffers[1 - step % 2]));
    check(clEnqueueNDRangeKernel(queue, blur, 1, NULL, &global, &local, 0, NULL, NULL));
  }
  check(clEnqueueReadBuffer(queue, buffers[Steps % 2], CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
  printf("sample 1000 is %.4f\n", samples[1000]);
}
