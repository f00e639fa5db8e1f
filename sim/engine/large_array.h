#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace streamsim {

// Asks for huge pages before anything is written: faults on small ones are a quarter of a large run's time.
template <class Item>
std::vector<Item> large_array(std::size_t size, const Item& value = {}) {
  std::vector<Item> items;
  items.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = items.data();
  if (std::size_t bytes = size * sizeof(Item); std::align(huge_page, huge_page, start, bytes))
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
#endif
  items.assign(size, value);
  return items;
}

}  // namespace streamsim
