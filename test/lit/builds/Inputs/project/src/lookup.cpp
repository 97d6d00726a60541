#include "tuned.h"
#include <cstdio>

int main() { std::puts(tuned_scale(nullptr, nullptr).options); }
