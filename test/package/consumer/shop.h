#pragma once

namespace shop {
constexpr int kOrders = 3;
bool run(int orders);
}  // namespace shop
