/* UCX copies small messages to and from GPU memory with the CPU, which crashes where the GPU has a small BAR. There the
   runtime has to do the copying. */
#include <hsa_ext_amd.h>

struct cairn_bar_search {
  hsa_agent_t cpu;
  int is_small;
};

static hsa_status_t cairn_look_at_pool(hsa_amd_memory_pool_t pool, void* data) {
  struct cairn_bar_search* search = data;
  hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GROUP;
  hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
  if (segment != HSA_AMD_SEGMENT_GLOBAL) return HSA_STATUS_SUCCESS;
  hsa_amd_agent_memory_pool_get_info(search->cpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
  search->is_small |= access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  /* The first global pool is the one that hipMalloc uses. */
  return HSA_STATUS_INFO_BREAK;
}

/* The runtime lists CPUs before GPUs. */
static hsa_status_t cairn_look_at_agent(hsa_agent_t agent, void* search) {
  hsa_device_type_t type = HSA_DEVICE_TYPE_DSP;
  hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type == HSA_DEVICE_TYPE_CPU) ((struct cairn_bar_search*)search)->cpu = agent;
  if (type == HSA_DEVICE_TYPE_GPU) hsa_amd_agent_iterate_memory_pools(agent, cairn_look_at_pool, search);
  return HSA_STATUS_SUCCESS;
}

/* False if the CPU can do it. */
static int cairn_copy_by_runtime(void* to, const void* from, size_t bytes) {
  static _Atomic int is_small = -1;
  if (is_small < 0) {
    struct cairn_bar_search search = {{0}, 0};
    hsa_iterate_agents(cairn_look_at_agent, &search);
    is_small = search.is_small;
  }
  if (is_small && hsa_memory_copy(to, from, bytes) != HSA_STATUS_SUCCESS) ucs_fatal("cannot copy GPU memory");
  return is_small;
}

#define uct_rocm_memcpy_h2d(to, from, bytes) \
  if (!cairn_copy_by_runtime(to, from, bytes)) memcpy(to, from, bytes)
#define uct_rocm_memcpy_d2h(to, from, bytes) \
  if (!cairn_copy_by_runtime(to, from, bytes)) ucs_memcpy_nontemporal(to, from, bytes)
