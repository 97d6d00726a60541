#include <cstdio>
#include <group.inc>

int main() { std::printf("%d %s:%d\n", GROUP, __FILE__, __LINE__); }
