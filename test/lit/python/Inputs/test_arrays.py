"""NumPy arrays as the arguments and as the answer."""

import os
import tempfile
import unittest
from unittest import mock

import numpy as np
import pragmatune
from fixtures import SAXPY, InOwnFolder
from pragmatune.clauses import bind_files

X = np.arange(1000, dtype=np.float32)
ARGS = {"a": np.float32(3), "x": X, "y": np.ones_like(X)}
ANSWER = {"y": 3 * X + 1}
# The fast variant is wrong only where x is above 1, which the clauses' random values never are.
TREACHEROUS = SAXPY.replace("a * x[i]", "a * (WORK == 1 ? fmin(x[i], 1.0f) : x[i])")


class Arrays(InOwnFolder):
    def test_results_serve_the_source_with_no_arrays(self):
        path = self.write("my kernels/k.cl", SAXPY.replace("\n", "\r\n"))
        os.mkdir('a "b\\')
        with mock.patch.object(tempfile, "tempdir", os.path.abspath('a "b\\')):
            (result,) = pragmatune.tune(path, args=ARGS, expect=ANSWER, no_race_check=True)
        self.assertEqual(result.best.config, {"WORK": 1})
        self.assertEqual(sorted(os.listdir("my kernels")), ["k.cl", "k.cl.tuned.toml"])
        self.assertEqual(os.listdir('a "b\\'), [])
        self.assertIn("#define WORK 1\r\n", pragmatune.rewrite(path))

    def test_variants_run_on_the_arrays(self):
        self.assertTrue(pragmatune.check(TREACHEROUS)[0].ok)
        (result,) = pragmatune.tune(TREACHEROUS, args=ARGS, no_race_check=True)
        self.assertEqual((result.best.config, result.counts["wrong"]), ({"WORK": 20000}, 1))
        for expect in (None, ANSWER):
            (failure,) = pragmatune.check(TREACHEROUS, args=ARGS, expect=expect)[0].failures
            self.assertEqual(failure.config, {"WORK": 1})
            self.assertIn("y[2] is 4, expected 7", failure.message)

    def test_a_wrong_default_stops_the_run(self):
        path = self.write("k.cl")
        wrong = ANSWER["y"].copy()
        wrong[999] = 5
        with self.assertRaisesRegex(pragmatune.WrongAnswerError, r"y\[999\] is 2998, expected 5"):
            pragmatune.tune(path, args=ARGS, expect={"y": wrong})
        self.assertEqual(os.listdir(), ["k.cl"])

    def test_sizes_shapes_and_views(self):
        x = np.arange(128, dtype=np.float32).reshape(8, 16)[:, ::2]
        args = {"n": np.int32(64), "a": np.float32(3), "x": x, "y": np.zeros((8, 8), np.float32)}
        (result,) = pragmatune.check(SAXPY, args=args, expect={"y": 3.0 * x.astype(np.float64)})
        self.assertEqual(result.counts["ok"], 2)

    def test_one_kernel_of_two(self):
        other = SAXPY.replace("saxpy", "other").replace("WORK", "REST").replace("+=", "-=")
        with self.assertRaisesRegex(pragmatune.UsageError, "choose among: saxpy, other"):
            pragmatune.check(SAXPY + other, args=ARGS)
        for kernel, answer in (("saxpy", 1 + 3 * X), ("other", 1 - 3 * X)):
            options = {"kernel": kernel, "budget": 1}
            (result,) = pragmatune.check(SAXPY + other, args=ARGS, expect={"y": answer}, **options)
            self.assertEqual((result.kernel, result.ok), (kernel, True))

    def test_a_template_and_a_constant_in_cuda(self):
        source = """
#pragma tune param(BLOCK: 32, 64)
constexpr int BLOCK = 32;
__constant__ int table[2];
#pragma tune kernel(pick<int, BLOCK>) block(BLOCK) threads(4) args(y[4], table = {1, 2}) out(y)
template <class T, int B> __global__ void pick(T *y) {
  if (threadIdx.x < 4) y[threadIdx.x] = table[threadIdx.x % 2];
}
"""
        arrays = {"args": {"table": np.int32([7, 9])}, "expect": {"y": np.int32([7, 9, 7, 9])}}
        (result,) = pragmatune.tune(source, device="cpu", **arrays)
        self.assertEqual(result.counts["ok"], 2)

    def test_mistakes(self):
        path = self.write("k.cl")
        for args, message in (
            ({**ARGS, "z": X}, r"(?m)^k.cl:5:.*has no argument 'z'"),
            ({**ARGS, "x": X.astype(np.float64)}, "'args/x.npy'.*'<f8'.*'<f4'"),
            ({**ARGS, "x": X[:10]}, "has 10 numbers, and the buffer has 1000"),
            ({**ARGS, "x": X.reshape(10, 100).T}, "Fortran order"),
            ({"x": X, "y": X}, "args lacks 'a'"),
            ([X, X], "go by the parameters' names"),
            ({**ARGS, "a": 3.0}, r"args\['a'\] has to be a NumPy array"),
            ({**ARGS, "../x) out(y": X}, "is not the name of an argument"),
        ):
            with self.subTest(message), self.assertRaisesRegex(pragmatune.Error, message):
                pragmatune.tune(path, args=args)
        with self.assertRaisesRegex(pragmatune.UsageError, "one value of n"):
            pragmatune.tune(path, args=ARGS, problem={"n": [1000, 64]})
        with self.assertRaisesRegex(pragmatune.UsageError, "'n' is 5 in args"):
            pragmatune.tune(path, args={**ARGS, "n": 5}, problem={"n": 1000})
        with self.assertRaisesRegex(pragmatune.SourceError, "'x' is no output"):
            pragmatune.tune(path, args=ARGS, expect={"x": X})
        with self.assertRaisesRegex(pragmatune.UsageError, "not in a header"):
            pragmatune.tune('#include "k.cl"\n', args=ARGS, expect=ANSWER)

    def test_a_scalar_that_shapes_the_launch_is_not_passed_over(self):
        source = SAXPY.replace("problem(n: 1000)", "").replace("a = 2.0f", "n = 1000, a = 2.0f")
        with self.assertRaisesRegex(pragmatune.UsageError, "make it a size"):
            pragmatune.tune(source, args={**ARGS, "n": np.int32(500)})


class Clauses(unittest.TestCase):
    def test_only_the_fills_change(self):
        text = (
            "/* #pragma tune kernel(k)\n#pragma tune args(x[1]) */\n"
            "#pragma tune kernel(k) args(w = {1, 2}, /* x, ( */ x[f(n, x[0])] = random(0, \\\r\n"
            ' 1), xx[n] = file("a,)"), s.in[1].d[n]) // args(x)\r\n'
            "#pragma tune kernel(other) args(x[n])\n"
        )
        self.assertEqual(
            bind_files(text, "k", {"x": "X", "s.in[1].d": "D", "t": "T"}, {"y": 'a"b'}),
            "/* #pragma tune kernel(k)\n#pragma tune args(x[1]) */\n"
            '#pragma tune kernel(k) args(t = file("T")) expect(y = file("a\\"b")) '
            'args(w = {1, 2}, /* x, ( */ x[f(n, x[0])]  = file("X")\\\n'
            ', xx[n] = file("a,)"), s.in[1].d[n] = file("D")) // args(x)\r\n'
            "#pragma tune kernel(other) args(x[n])\n",
        )
