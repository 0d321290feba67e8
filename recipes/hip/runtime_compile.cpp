// Compiles a kernel through hiprtc and runs it. Without a GPU it still compiles, for the first target in its argument.
#include <string>

#include <hip/hiprtc.h>

#include "check.hpp"

// The include shows that the compiler finds HIP's headers without help from the environment.
constexpr const char* kSource = R"(
#include <hip/hip_fp16.h>
extern "C" __global__ void twice(float* values) {
  values[threadIdx.x] = __half2float(__float2half(values[threadIdx.x])) * 2;
})";

static std::string target_of_gpu_or(const std::string& targets) {
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, 0) == hipSuccess) return properties.gcnArchName;
  return targets.substr(0, targets.find(','));
}

static std::string compile(const std::string& target) {
  const std::string option = "--offload-arch=" + target;
  const char* options[] = {option.c_str()};
  hiprtcProgram program;
  if (hiprtcCreateProgram(&program, kSource, "twice.hip", 0, nullptr, nullptr) != HIPRTC_SUCCESS) std::exit(1);
  const bool compiled = hiprtcCompileProgram(program, 1, options) == HIPRTC_SUCCESS;

  size_t size = 0;
  (compiled ? hiprtcGetCodeSize : hiprtcGetProgramLogSize)(program, &size);
  std::string output(size, '\0');
  (compiled ? hiprtcGetCode : hiprtcGetProgramLog)(program, &output[0]);
  if (compiled && output.find(target.substr(0, target.find(':'))) != std::string::npos) return output;
  std::fprintf(stderr, "hiprtc made no code for %s\n%s\n", target.c_str(), compiled ? "" : output.c_str());
  std::exit(1);
}

int main(int argc, char** argv) {
  const std::string target = target_of_gpu_or(argc > 1 ? argv[1] : "");
  if (target.empty()) require_gpu();
  const std::string code = compile(target);
  std::printf("compiled a kernel for %s\n", target.c_str());

  require_gpu();
  hipModule_t module;
  hipFunction_t twice;
  CHECK(hipModuleLoadData(&module, code.data()));
  CHECK(hipModuleGetFunction(&twice, module, "twice"));
  float* values = upload(std::vector<float>{1, 2, 3});
  void* arguments[] = {&values};
  CHECK(hipModuleLaunchKernel(twice, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr));
  return verdict("its result", download(values, 3) == std::vector<float>{2, 4, 6});
}
