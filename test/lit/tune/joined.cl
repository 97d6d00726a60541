// Variants that share a program keep their own helpers, types, constants and macros.
// RUN: cp %s k.cl
// DEFINE: %{tune} = pragmatune tune k.cl --strategy exhaustive --fresh --jobs 2 --json
// DEFINE: %{counts} = r["counts"] == dict(wrong=4, crashed=0, timeout=0, launch_failed=0,
// DEFINE: %{wrong} = sqlite3 .pragmatune/results.db \
// DEFINE:   "select config from measurements where status = 'wrong' order by 1" | FileCheck %s
// RUN: %{tune} | %{json} '%{counts} ok=12, compile_failed=0)'
// RUN: %{wrong}
// CHECK:      {"V":11}
// CHECK-NEXT: {"V":3}
// CHECK-NEXT: {"V":5}
// CHECK-NEXT: {"V":8}
//
// One that does not compile takes no other with it.
// RUN: rm -r .pragmatune && sed -i 's/^#define BROKEN 99/#define BROKEN 6/' k.cl
// RUN: %{tune} | %{json} '%{counts} ok=11, compile_failed=1)'
// RUN: %{wrong}
//
// Nor does a name that only a macro declares.
// RUN: rm -r .pragmatune && sed -i 's/^__constant int Spare = 0;/DECLARE(Spare)/; s/BROKEN 6$/BROKEN 99/' k.cl
// RUN: %{tune} | %{json} '%{counts} ok=12, compile_failed=0)'
// RUN: %{wrong}

#pragma tune param(V: 0 to 15)
#define V 0
#define BROKEN 99
#define DECLARE(name) __constant int name = 0;

#if V == 3
#define SKEW
#endif
enum { Offset = V == 5 };
typedef struct {
  int cells[1 + (V == 8)];
} Box;
__constant int Table[] = {V == 11};
__constant int Spare = 0;

int fault() {
#ifdef SKEW
  return 1;
#elif V == BROKEN
  return undeclared;
#else
  return Offset + (sizeof(Box) != 4) + Table[0] + Spare;
#endif
}

#pragma tune kernel(copy) problem(n: 64) block(8) threads(n) args(x[n], y[n]) out(y)
__kernel void copy(int n, __global const int *x, __global int *y) {
  y[get_global_id(0)] = x[get_global_id(0)] + fault();
}
