# CMake's HIP language recognises a ROCm tree by this file. On NVIDIA it drives nvcc itself, from CMake 3.28, and needs
# nothing more from it.
