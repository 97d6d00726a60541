"""The acceptance run for a machine with a GPU; `./run gpu-check` starts it.

With `--device cpu` it rehearses the steps that need no GPU, and its figures are not a GPU's.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
NVCC = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
# The least share of the runtime's own copy, or for gemm of cuBLAS.
SHARES = dict(copy=0.85, axpy=0.85, dot=0.85, gemv=0.85, reduction=0.85, transpose=0.8, gemm=0.8)


def require(holds, claim):
    if not holds:
        raise RuntimeError(claim)


def run(*command, **variables):
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=240,
    )
    require(done.returncode == 0, f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


class Tool:
    def __init__(self, program, device):
        self.program = program
        self.device = device

    def result(self, command, *options, **variables):
        text = run(self.program, command, "--device", self.device, "--json", *options, **variables)
        return json.loads(text)["results"][0]

    def tune(self, *options, **variables):
        return self.result("tune", *options, **variables)


def write_stream(name):
    text = (HERE / "stream.cu").read_text()
    if name.endswith(".hip"):
        text = text.replace("cuda_runtime.h", "hip/hip_runtime.h").replace("cuda", "hip")
    Path(name).write_text(text)
    return name


def summary(result):
    return {key: result[key] for key in ("best", "default", "counts")}


def both_languages(tool):
    figures = {}
    for name in ("stream.cu", "stream.hip"):
        result = tool.tune(write_stream(name), "--budget", 6)
        require(result["counts"]["ok"] == 6, f"{name}: {result['counts']}")
        run(tool.program, "rewrite", name, "-i")
        run(tool.program, "rewrite", name, "--check")
        figures[name] = summary(result)
    return figures


def faulty_variants(tool):
    result = tool.tune(shutil.copy(HERE / "faults.cu", "."), "--timeout", 1)
    expected = dict(ok=2, wrong=2, crashed=1, timeout=1, compile_failed=1, launch_failed=0)
    require(result["counts"] == expected, f"the counts are {result['counts']}")
    require(result["best"]["config"] == {"MODE": 6}, f"the winner is {result['best']}")
    return summary(result)


def own_timing(tool):
    amd = tool.device.startswith("hip")
    name = write_stream("stream.hip" if amd else "stream.cu")
    result = tool.tune(name, "--strategy", "exhaustive")
    run(tool.program, "rewrite", name, "-i")
    compiler = "hipcc" if amd else NVCC
    target = ("--offload-arch=" if amd else "-arch=") + result["architecture"]
    run(compiler, "-O2", "-std=c++17", target, name, "-o", "program")
    ours, theirs = result["best"]["time_ms"], float(run("./program"))
    require(abs(ours / theirs - 1) <= 0.03, f"we time {ours} ms, and the program {theirs} ms")
    return summary(result) | {"program_ms": theirs, "ratio": ours / theirs}


def cold_cache(tool):
    options = (write_stream("stream.cu"), "--problem", "n=1048576")
    options += ("--set", "BLOCK=256", "--set", "ITEMS=4")
    times = {
        cache: tool.tune(*options, "--cache", cache)["best"]["time_ms"]
        for cache in ("warm", "cold")
    }
    require(times["cold"] > times["warm"], f"a cold cache is no slower: {times}")
    return times


def compile_scaling(tool):
    shutil.copytree(ROOT / "kernels" / "gemm", "gemm")
    options = ("gemm/gemm.cu", "--strategy", "random", "--budget", 96, "--fresh")
    options += ("--problem", "m=256,n=256,k=256")
    seconds = {}
    for jobs in (1, len(os.sched_getaffinity(0))):
        cache = str(Path(f"cache{jobs}").resolve())
        result = tool.tune(*options, "--jobs", jobs, XDG_CACHE_HOME=cache, CUDA_CACHE_DISABLE="1")
        require(result["counts"]["wrong"] == 0, f"the counts are {result['counts']}")
        seconds[jobs] = result["seconds"]["search"]
    cores = max(seconds)
    ratio = seconds[1] / seconds[cores]
    require(cores < 16 or ratio >= 8, f"{cores} cores are {ratio:.1f} times as fast as one, not 8")
    return {"search_seconds_by_jobs": seconds, "ratio": ratio}


def beside_kernel_tuner(tool):
    if not tool.device.startswith("cuda") or not all(map(find_spec, ("kernel_tuner", "cuda"))):
        return {"not_run": "it needs an NVIDIA GPU, kernel_tuner and cuda-python"}
    source = shutil.copy(HERE / "transpose.cu", ".")
    space = json.loads(run(tool.program, "space", source, "--json"))["kernels"][0]
    job = {"work": "transpose", "source": source, "n": 4096, "restrictions": []}
    job["parameters"] = {p["name"]: p["values"] for p in space["parameters"]}
    cold = {"XDG_CACHE_HOME": str(Path("cache").resolve()), "CUDA_CACHE_DISABLE": "1"}
    start = time.monotonic()
    tool.tune(source, "--strategy", "exhaustive", **cold)
    middle = time.monotonic()
    run(sys.executable, ROOT / "test" / "bench" / "speed" / "peer.py", json.dumps(job), **cold)
    ours, theirs = middle - start, time.monotonic() - middle
    require(theirs >= 5 * ours, f"we take {ours:.1f} s, and Kernel Tuner only {theirs:.1f} s")
    return {"seconds": ours, "kernel_tuner_seconds": theirs, "ratio": theirs / ours}


def iterated_stencil(tool):
    shutil.copytree(ROOT / "kernels" / "hotspot", "hotspot")
    result = tool.tune("hotspot/hotspot.cu", "--budget", 6, "--problem", "width=203,height=101")
    require(result["counts"]["ok"] == 6, f"the counts are {result['counts']}")
    return summary(result)


def kernel_library(tool):
    if not tool.device.startswith("cuda"):
        return {"not_run": "it needs an NVIDIA GPU and cuBLAS"}
    shutil.copytree(ROOT / "kernels", "kernels")
    results = {
        name: tool.tune(f"kernels/{name}/{name}.cu", "--time-limit", 45 if name == "gemm" else 12)
        for name in SHARES
    }
    run(NVCC, "-O2", HERE / "vendor.cu", "-lcublas", "-o", "vendor")
    sizes = (results["gemm"]["problem"][size] for size in "mnk")
    rates = map(float, run("./vendor", *sizes).split())
    vendor = dict(zip(("gbyte_per_s", "gflop_per_s"), rates, strict=True))
    shares = {
        name: rate / vendor[key]
        for name, result in results.items()
        for key, rate in result["best"]["metrics"].items()
    }
    counts = {name: result["counts"] for name, result in results.items()}
    require(not any(c["wrong"] or c["crashed"] for c in counts.values()), f"counts: {counts}")
    require(all(shares[name] >= SHARES[name] for name in SHARES), f"shares of {vendor}: {shares}")
    return {"vendor": vendor, "shares": shares}


def textures(tool):
    source, text = Path("texture.cu"), (HERE / "texture.cu").read_text()
    if tool.device.startswith("hip"):
        source, text = Path("texture.hip"), text.replace("cuda", "hip")
    source.write_text(text)
    result = tool.tune(source)
    require(result["counts"]["ok"] == 2, f"the counts are {result['counts']}")
    return summary(result)


def online_tuning(tool):
    program = tool.program.with_name("reconstruction")
    if not tool.device.startswith("cuda") or not program.exists():
        return {"not_run": "it needs an NVIDIA GPU, and a bundle made beside a CUDA toolkit"}
    source = Path(shutil.copytree(ROOT / "kernels" / "fourier3d", "kernel")) / "fourier3d.cu"
    # The program fails unless its volume is right.
    untuned = run(program, 2000, PRAGMATUNE_ONLINE="off", PRAGMATUNE_CAPTURE="captured")
    tuned = run(program, 20000)
    found = ".pragmatune/fourier3d.cu.tuned.toml"
    require(Path(found).exists(), f"nothing was tuned:\n{tuned}")
    run(tool.program, "rewrite", source, "--results", found)
    offline = tool.tune(source, "--capture", "captured", "--budget", 4)
    require(offline["counts"]["ok"] == 4, f"on the capture, the counts are {offline['counts']}")
    return {"untuned": untuned.splitlines(), "tuned": tuned.splitlines()}


def energy(tool):
    name = write_stream("stream.hip" if tool.device.startswith("hip") else "stream.cu")
    result = tool.tune(name, "--minimize", "energy_j", "--budget", 4)
    watts = [point["metrics"]["power_w"] for point in result["front"]]
    require(watts and all(10 < each < 2000 for each in watts), f"the front draws {watts} W")
    return summary(result) | {"front": result["front"]}


ANYWHERE = [both_languages, faulty_variants, iterated_stencil]
ON_A_GPU = [own_timing, cold_cache, textures, online_tuning, energy]
ON_A_GPU += [compile_scaling, beside_kernel_tuner, kernel_library]


def attempt(step, tool):
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            outcome = {"passed": True, "figures": step(tool)}
        except (RuntimeError, OSError, subprocess.TimeoutExpired) as failure:
            outcome = {"passed": False, "error": str(failure)}
        os.chdir(ROOT)
    return outcome | {"seconds": round(time.monotonic() - start, 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--device")
    parser.add_argument("--output", type=lambda path: Path(path).resolve(), required=True)
    arguments = parser.parse_args()

    listed = json.loads(run(arguments.program, "devices", "--json"))
    wanted = [arguments.device] if arguments.device else ["cuda:0", "hip:0"]
    device = next((d for d in listed["devices"] if d["id"] in wanted), None)
    if not device:
        sys.exit("not run on a GPU:\n" + run(arguments.program, "devices"))

    report = {"device": device, "on_a_gpu": not device["is_cpu"], "steps": {}}
    for step in ANYWHERE + ([] if device["is_cpu"] else ON_A_GPU):
        outcome = attempt(step, Tool(arguments.program, device["id"]))
        report["steps"][step.__name__] = outcome
        arguments.output.write_text(json.dumps(report, indent=2) + "\n")
        verdict = "passed" if outcome["passed"] else "FAILED: " + outcome["error"]
        print(f"{step.__name__} ({outcome['seconds']} s): {verdict}", flush=True)
    print(f"The figures of {device['name']} are in {arguments.output}")
    sys.exit(not all(outcome["passed"] for outcome in report["steps"].values()))


if __name__ == "__main__":
    main()
