#include "shop.h"

int main() { return shop::run(shop::kOrders) ? 0 : 1; }
