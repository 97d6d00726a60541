// Every faulty variant is faster than the right ones, and none wins.
// RUN: cp %s k.cl
// RUN: pragmatune tune k.cl --strategy exhaustive --timeout 0.5 --json | %{json} \
// RUN:   'r["best"]["config"]["MODE"] in (0, 1)' \
// RUN:   'r["counts"] == dict(ok=2, wrong=6, crashed=1, timeout=1, compile_failed=1, launch_failed=0)'
// RUN: sqlite3 .pragmatune/results.db \
// RUN:   'select config, status, message from measurements order by config' | FileCheck %s
// CHECK-DAG: {"MODE":2}|wrong|y[700] is {{.*}}, expected {{.*}}; 1 of 1024 values differ
// CHECK-DAG: {"MODE":3}|wrong|y[0] is unwritten
// CHECK-DAG: {"MODE":4}|wrong|y[0] is {{-?nan}}
// CHECK-DAG: {"MODE":5}|wrong|{{.*}}past the end of {{.*}}y
// CHECK-DAG: {"MODE":6}|wrong|sum[0] is
// CHECK-DAG: {"MODE":7}|wrong|{{.*}}x
// CHECK-DAG: {"MODE":8}|crashed|it ended with signal 11
// CHECK-DAG: {"MODE":9}|timeout|a launch took more than 0.5 s
// CHECK-DAG: {"MODE":10}|compile_failed|
//
// Failures are reused too, and are listed by kind.
// RUN: pragmatune tune k.cl --strategy exhaustive --timeout 0.5 | FileCheck %s --check-prefix=TEXT
// TEXT:      0 measured, 11 reused: 2 ok, 6 wrong, 1 crashed, 1 timeout, 1 compile_failed.
// TEXT-NEXT: wrong, such as MODE=
// TEXT-NEXT: crashed, such as MODE=8
// TEXT-NEXT: timeout, such as MODE=9
// TEXT-NEXT: compile_failed, such as MODE=10: {{.*}}undeclared
//
// RUN: %{exit} 1 pragmatune tune k.cl --set MODE=2 2>&1 | FileCheck %s --check-prefix=PINNED
// PINNED: error: no configuration of 'add' with the values of --set works: wrong: y[700]
//
// A default that fails stops the run.
// RUN: sed 's/^#define MODE 0/#define MODE 8/' k.cl > crash.cl
// RUN: %{exit} 1 pragmatune tune crash.cl 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: not test -e crash.cl.tuned.toml
// DEFAULT: error: the default configuration of 'add' (MODE=8) fails, {{.*}}crashed
//
// A variant that was wrong does not become the answer by being made the default.
// RUN: sed -i 's/^#define MODE 0/#define MODE 2/' k.cl
// RUN: %{exit} 1 pragmatune tune k.cl 2>&1 | FileCheck %s --check-prefix=SWAPPED
// SWAPPED: error: the default configuration (MODE=2) disagreed with an earlier default

#pragma tune param(MODE: 0 to 10)
#define MODE 0

#pragma tune kernel(add) problem(n: 1024) block(32) threads(n)
#pragma tune args(x[n], y[n], sum[n]) out(y)
__kernel void add(int n, __global const float *x, __global float *y, __global float *sum) {
  const int i = get_global_id(0);
  if (MODE < 2)
    for (volatile int spin = 0; spin < 500; ++spin)
      ;
  if (MODE != 3)
    y[i] = MODE == 4 ? NAN : 2 * x[i] + (MODE == 2 && i == 700);
  if (MODE == 5 && i == 0)
    y[n] = 0;
  sum[i] = MODE == 6 ? x[i] : sum[i] + x[i];
  if (MODE == 7)
    ((__global float *)x)[i] = 0;
  if (MODE == 8)
    y[(long)n << 34] = 0;
  for (volatile int forever = MODE == 9; forever;)
    ;
#if MODE == 10
  undeclared();
#endif
}
