/* What the preloaded library calls in the driver. Each returns -1 with errno set on failure. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct VirtualGpuDriver {
  /* `node` is the number of a render node, or 0 for /dev/kfd. */
  int (*open_device)(int node);
  /* `path` is relative to the topology directory. */
  int (*open_topology)(const char* path);
  /* libdrm's table of product names. */
  int (*open_product_names)(void);
  int (*node_count)(void);
  int (*is_device)(int descriptor);
  int (*ioctl)(unsigned long request, void* arguments);
};

#ifdef __cplusplus
}
#endif
