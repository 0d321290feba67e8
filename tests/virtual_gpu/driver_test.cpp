#include <gtest/gtest.h>

#include "driver/buffer.hpp"
#include "driver/memory_file.hpp"
#include "queues/events.hpp"

namespace vgpu {
namespace {

TEST(VirtualDriver, ABufferLastsUntilItsLastUserLetsGo) {
  BackingFile file;
  auto exported = std::make_shared<Buffer>(file, Buffer::Facts{page_bytes, 0, 0});
  exported->data()[9] = 42;
  const Descriptor dma_buf(exported->new_dma_buf());
  auto imported = Buffer::from_dma_buf(dma_buf.number);
  exported.reset();
  EXPECT_EQ(imported->data()[9], 42);
  imported.reset();
  EXPECT_THROW(Buffer::from_dma_buf(dma_buf.number), std::system_error);
}

TEST(VirtualDriver, AWaiterLearnsOfAnEventThatItMissedByItsAge) {
  using Outcome = Events::Outcome;
  std::vector<u64> slots(Events::slot_count);
  Events events;
  events.use_page(slots.data());
  const u32 id = events.create(Events::Type::signal, true).value();
  Events::Awaited first{.age = 1, .id = id};
  Events::Awaited second = first;
  EXPECT_EQ(events.wait(&first, 1, false, 0), Outcome::timeout);

  slots[id] = id;
  events.interrupt();
  EXPECT_EQ(events.wait(&first, 1, false, 0), Outcome::complete);
  EXPECT_EQ(events.wait(&first, 1, false, 0), Outcome::timeout);
  EXPECT_EQ(events.wait(&second, 1, false, 0), Outcome::complete);
  EXPECT_TRUE(events.destroy(id));
  EXPECT_EQ(events.wait(&first, 1, false, 0), Outcome::unknown_event);
}

}  // namespace
}  // namespace vgpu
