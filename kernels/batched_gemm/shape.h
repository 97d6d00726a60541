#pragma once

// Each A is M by K, and each B is K by N.
enum { M = 12, N = 10, K = 16 };
