"""Tuned values for a program that compiles its own kernels, with the real PyOpenCL."""

import numpy as np
import pragmatune
import pyopencl as cl
import pyopencl.array
from fixtures import SAXPY, InOwnFolder

HOST = """\
best = pragmatune.tuned_config("my kernel.cl", problem={"n": n})
program = cl.Program(context, source).build(best.options)
program.saxpy(queue, best.threads, best.block, n, a, x, y)
"""

SCALE = """\
#pragma tune param(block: 32, 64) param(FACTOR: 0.5f, 1.5f) param(FAST: false, true)
#pragma tune restrict(FACTOR < 1 && n % block == 0 && (block == 64) == FAST)
#ifndef block
#define block 32
#endif
#ifndef FACTOR
#define FACTOR 0.5f
#endif
#ifndef FAST
#define FAST false
#endif
#pragma tune kernel(scale) problem(n: 256) block(block) threads(n) shared(device.warp_size * 4)
#pragma tune args(x[n])
__global__ void scale(int n, float *x) {
  for (volatile int k = 0; k < (FAST ? 1 : 20000); k = k + 1) {}
  x[blockIdx.x * block + threadIdx.x] *= FACTOR;
}
"""


class Lookup(InOwnFolder):
    def test_pyopencl_builds_and_launches_the_winner(self):
        source = SAXPY.replace("y[i] += a * x[i];", "y[i] += a * x[i] + (a == 77 ? WORK : 0);")
        source = source.replace("block(16)", "block(WORK == 1 ? 16 : 8)")
        path = self.write("my kernel.cl", source)
        # The tool finds this host, and would withhold the winner if it doubted its work sizes.
        self.write("host.py", HOST)
        (result,) = pragmatune.tune(path, no_race_check=True)
        devices = [device for each in cl.get_platforms() for device in each.get_devices()]
        device = next(device for device in devices if device.name == result.device)
        tuned = pragmatune.tuned_config(path, target=device.name, problem={"n": np.int32(100)})
        self.assertEqual((tuned.match, tuned.config), ("device", {"WORK": 1}))
        self.assertEqual((tuned.block, tuned.grid), ((16, 1, 1), (7, 1, 1)))

        queue = cl.CommandQueue(cl.Context([device]))
        program = cl.Program(queue.context, source).build(tuned.options)
        x, y = cl.array.arange(queue, 100, dtype=np.float32), cl.array.zeros(queue, 100, np.float32)
        program.saxpy(
            queue, tuned.threads, tuned.block, np.int32(100), np.float32(77), x.data, y.data
        )
        # With a = 77, the output shows the WORK that it was built with.
        np.testing.assert_array_equal(y.get(), 77 * np.arange(100) + 1)

        other = pragmatune.tuned_config(path, target='Other "); %s\\', problem={"n": 100})
        self.assertEqual((other.match, other.options), ("portable", ["-DWORK=1"]))
        with self.assertWarnsRegex(pragmatune.TuningWarning, "results are from a CPU"):
            on_gpu = pragmatune.tuned_config(path, target="NVIDIA H100", problem={"n": 100})
        self.assertEqual((on_gpu.match, on_gpu.config), ("default", {"WORK": 20000}))

        self.write("host.py", HOST.replace("best.threads, best.block", "(n,), (8,)"))
        with self.assertWarnsRegex(pragmatune.TuningWarning, "has its own work sizes"):
            self.assertEqual(pragmatune.tuned_config(path, problem={"n": 1}).block, (8, 1, 1))

        path.write_text(source.replace("+=", "-="))
        with self.assertWarnsRegex(pragmatune.TuningWarning, "stale"):
            self.assertEqual(
                pragmatune.tuned_config(path, problem={"n": 1}).options, ["-DWORK=20000"]
            )
        with self.assertRaisesRegex(pragmatune.Error, "stale"):
            pragmatune.tuned_config(path, problem={"n": 1}, strict=True)

    def test_cuda_options_are_spelt_as_the_source_would_have_them(self):
        pragmatune.tune(SCALE, device="cpu", no_race_check=True)
        tuned = pragmatune.tuned_config(SCALE, target="cpu", problem={"n": 640})
        self.assertEqual(tuned.config, {"block": 64, "FACTOR": 0.5, "FAST": True})
        self.assertEqual(tuned.options, ["-Dblock=64", "-DFACTOR=0.5f", "-DFAST=true"])
        self.assertEqual((tuned.grid[0], tuned.shared), (10, 128))
        for problem, message in (
            ({"n": 33}, "meets its restrictions"),
            ({}, "needs an integer for 'n'"),
            ({"n": "1); exit(0"}, "needs an integer for 'n'"),
            ({"n": 64, "m": 1}, "no size 'm'"),
        ):
            with self.subTest(message), self.assertRaisesRegex(pragmatune.Error, message):
                pragmatune.tuned_config(SCALE, target="cpu", problem=problem)

    def test_each_value_of_a_compiled_size_has_its_own_winner(self):
        source = """
#ifndef D
#define D 1
#endif
#pragma tune param(PICK: 0, 1, 2)
#ifndef PICK
#define PICK 0
#endif
#pragma tune kernel(twice) problem(D: 1, 2) block(32) grid(1) args(x[32])
__global__ void twice(float *x) {
  for (volatile int k = 0; k < (PICK == D ? 1 : 100000); k = k + 1) {}
  x[threadIdx.x] *= 2;
}
"""
        pragmatune.tune(source, device="cpu", no_race_check=True)
        for size, pick in ((1, 1), (2, 2), (3, 0)):
            tuned = pragmatune.tuned_config(source, target="cpu", problem={"D": size})
            self.assertEqual((tuned.config, tuned.options), ({"PICK": pick}, [f"-DPICK={pick}"]))

    def test_a_value_that_no_option_can_give_is_refused(self):
        path = self.write("k.cl", SAXPY.replace("#ifndef WORK\n", "").replace("#endif\n", ""))
        pragmatune.tune(path, no_race_check=True)
        with self.assertWarns(pragmatune.TuningWarning):
            with self.assertRaisesRegex(pragmatune.Error, "make it a macro under '#ifndef'"):
                pragmatune.tuned_config(path, problem={"n": 1000})
