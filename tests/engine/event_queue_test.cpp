#include "engine/event_queue.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace streamsim {
namespace {

TEST(EventQueue, GivesTheEarliestLiveEventAndBreaksTiesByPosting) {
  std::mt19937 random(1);
  for (const int owners : {1, 2, 5, 64}) {
    EventQueue queue(owners);
    std::map<int, std::pair<Time, int>> live;  // by owner: its time, and when it was posted
    for (int step = 0; step < 2000; ++step) {
      const int owner = static_cast<int>(random() % owners);
      if (random() % 3 == 0) {
        queue.cancel(owner);
        live.erase(owner);
      } else {
        live[owner] = {Time{static_cast<std::int64_t>(random() % 4) << 60U}, step};
        queue.post(owner, live[owner].first);
      }
      ASSERT_EQ(queue.empty(), live.empty());
      if (live.empty()) continue;
      const auto first = std::ranges::min_element(live, {}, [](const auto& entry) { return entry.second; });
      ASSERT_EQ(queue.first_owner(), first->first);
      ASSERT_EQ(queue.first_time(), first->second.first);
    }
  }
}

}  // namespace
}  // namespace streamsim
