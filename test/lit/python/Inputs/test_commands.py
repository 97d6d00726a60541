"""tune, check and rewrite, on files and strings."""

import dataclasses
import json
import os
import pickle
import subprocess
from pathlib import Path
from unittest import mock

import pragmatune
from fixtures import SAXPY, InOwnFolder

SUM = """\
#pragma tune param(BLOCK: 32, 48, 64)
constexpr int BLOCK = 64;
#pragma tune kernel(sum) problem(n: 1000) block(BLOCK) threads(n) args(x[n] = i, total[1] = 0)
__global__ void sum(int n, const int *x, int *total) {
  __shared__ int part[BLOCK];
  const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? x[i] : 0;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      part[t] += part[t + half];
  }
  if (t == 0)
    atomicAdd(total, part[0]);
}
"""


def printed_json(*words):
    done = subprocess.run([pragmatune.executable(), *words, "--json"], stdout=subprocess.PIPE)
    return json.loads(done.stdout)["results"][0]


class Commands(InOwnFolder):
    def assert_has_members(self, result, printed):
        """A member that the tool prints and the package lacks would be lost without a word."""
        if dataclasses.is_dataclass(result):
            for name, value in printed.items():
                self.assert_has_members(getattr(result, name), value)
        elif isinstance(printed, list):
            for own, value in zip(result, printed):
                self.assert_has_members(own, value)
        elif isinstance(printed, dict):
            self.assertEqual(result.keys(), printed.keys())

    def test_tune_and_rewrite_a_file(self):
        path = self.write("-my kernels/k.cl", SAXPY.replace("\n", "\r\n") + "// caf\udce9\r\n")
        before = path.read_bytes()
        (result,) = pragmatune.tune(path, budget=3, problem={"n": 1000}, no_race_check=True)
        self.assertEqual((result.kernel, result.problem), ("saxpy", {"n": 1000}))
        self.assertEqual(result.best.config, {"WORK": 1})
        self.assertLess(result.best.time_ms, result.default.time_ms)
        self.assertEqual([(r["n"], r["WORK"]) for r in result.rows()], [(1000, 1), (1000, 20000)])
        self.assert_has_members(result, printed_json("tune", f"./{path}", "--no-race-check"))

        after = before.replace(b"WORK 20000", b"WORK 1")
        self.assertEqual(pragmatune.rewrite(path).encode("utf-8", "surrogateescape"), after)
        self.assertIn("+#define WORK 1\r\n", pragmatune.rewrite(path, diff=True))
        with self.assertRaisesRegex(pragmatune.Error, "differs from the tuned values"):
            pragmatune.rewrite(path, check=True)
        self.assertEqual(path.read_bytes(), before)
        (change,) = pragmatune.rewrite(str(path), in_place=True)
        self.assertEqual((change.name, change.from_, change.to), ("WORK", 20000, 1))
        self.assertEqual(path.read_bytes(), after)
        self.assertEqual(pragmatune.rewrite([path], check=True), [])

    def test_a_string_keeps_its_results_and_finds_headers(self):
        self.write("factor.h", "#define FACTOR a\n")
        text = '#include "factor.h" // __global__ {0} %s\r\n' + SAXPY.replace("a * x", "FACTOR * x")
        self.assertEqual(pragmatune.tune(text, no_race_check=True)[0].measured, 2)
        self.assertEqual(pragmatune.tune(text, no_race_check=True)[0].measured, 0)
        self.assertEqual(pragmatune.rewrite(text), text.replace("WORK 20000", "WORK 1"))
        self.assertEqual(sorted(os.listdir()), [".pragmatune", "factor.h"])
        self.assertEqual(Path(".pragmatune/.gitignore").read_text(), "*\n")
        with self.assertRaisesRegex(pragmatune.Error, "there are no results"):
            pragmatune.rewrite(text.replace("+=", "-="))
        with self.assertRaisesRegex(pragmatune.UsageError, "in_place needs a file"):
            pragmatune.rewrite(text, in_place=True)

    def test_check_returns_failures(self):
        (result,) = pragmatune.check(SUM, device="cpu")
        self.assertFalse(result.ok)
        self.assertEqual([(r["BLOCK"], r["status"]) for r in result.rows()], [(48, "wrong")])
        self.assertEqual(result.causes[0].failures, 1)
        path = self.write("sum.cu", SUM)
        self.assert_has_members(result, printed_json("check", path, "--device", "cpu"))
        (result,) = pragmatune.check(path, device="cpu", set={"BLOCK": range(32, 65, 32)})
        self.assertEqual((result.ok, result.counts["ok"]), (True, 2))

    def test_a_name_that_is_taken_gets_a_column_of_its_own(self):
        failure = pragmatune.Variant({"device": 1, "status": 2}, {"n": 3}, "wrong")
        (row,) = pragmatune.CheckResult("k", "gpu", {}, [failure], []).rows()
        self.assertEqual((row["device"], row["status"]), ("gpu", "wrong"))
        self.assertEqual((row["config.device"], row["config.status"], row["n"]), (1, 2, 3))

    def test_flags(self):
        text = "#if LEVEL != 2 + 1\n#error no level\n#endif\n" + SAXPY
        for flags in (["-DLEVEL=1 + 2"], "-w '-DLEVEL=1 + 2'"):
            self.assertIn(
                "#define WORK 1\n", pragmatune.rewrite(text, set={"WORK": 1}, flags=flags)
            )

    def test_errors(self):
        path = self.write("a b.cl", SAXPY.replace("x[n],", "z[n],"))
        with self.assertRaises(pragmatune.SourceError) as caught:
            pragmatune.tune(path)
        first = pickle.loads(pickle.dumps(caught.exception)).diagnostics[0]
        self.assertEqual((Path(first.file).name, first.line, first.column), ("a b.cl", 6, 29))
        self.assertRegex(first.message, "has no argument 'z'")
        self.assertIn("z[n]", first.text)
        with self.assertRaisesRegex(pragmatune.UsageError, "--bugdet"):
            pragmatune.tune(path, bugdet=3)
        with self.assertRaisesRegex(pragmatune.UsageError, "above zero"):
            pragmatune.tune(path, budget=0)
        with self.assertRaisesRegex(pragmatune.UsageError, "store is empty"):
            pragmatune.tune(path, store="")
        with self.assertRaisesRegex(pragmatune.Error, "absent.cl"):
            pragmatune.check("absent.cl")
        with mock.patch.dict(os.environ, PRAGMATUNE_EXECUTABLE="./absent"):
            self.assertRaisesRegex(pragmatune.Error, "no program", pragmatune.tune, path)

    def test_a_warning_points_at_the_call(self):
        with self.assertWarnsRegex(pragmatune.TuningWarning, "n=1000 has a result too$") as caught:
            pragmatune.tune(SAXPY, problem={"n": 64}, budget=1, no_race_check=True)
        self.assertEqual(caught.filename, __file__)
