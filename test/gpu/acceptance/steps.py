"""The steps of the acceptance run. Each takes a Context, and raises Failed or NotRun."""

import json
import os
import shutil
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from context import needs, require

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
NVCC = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
# The least share of the runtime's own copy, or for gemm of cuBLAS.
SHARES = dict(copy=0.85, axpy=0.85, dot=0.85, gemv=0.85, reduction=0.85, transpose=0.8, gemm=0.8)
LARGE = 1 << 26


def write_source(name, as_hip, edits=None):
    """Copies a source from beside this file, and returns the copy's name."""
    text = (HERE / f"{name}.cu").read_text()
    for old, new in (edits or {}).items():
        text = text.replace(old, new)
    if as_hip:
        text = text.replace("cuda_runtime.h", "hip/hip_runtime.h").replace("cuda", "hip")
        text = text.replace("<cooperative_groups.h>", "<hip/hip_cooperative_groups.h>")
    copy = Path(name).with_suffix(".hip" if as_hip else ".cu")
    copy.write_text(text)
    return str(copy)


def write_stream(as_hip, count, staged=False):
    edits = {f"COUNT {LARGE}": f"COUNT {count}", "STAGED 0": f"STAGED {staged:d}"}
    return write_source("stream", as_hip, edits)


def build_program(context, source, *options):
    compiler = "hipcc" if context.is_amd else NVCC
    needs(shutil.which(compiler), Path(compiler).name)
    target = ("--offload-arch=" if context.is_amd else "-arch=") + context.device["architecture"]
    context.run(compiler, "-O2", "-std=c++17", target, *options, source, "-o", "program")
    return "./program"


def needs_hopper(context):
    needs(context.on_a_gpu and context.is_nvidia, "an NVIDIA GPU")
    needs(int(context.device["architecture"][3:]) >= 90, "sm_90 or later")


def both_languages(context):
    for as_hip in (False, True):
        source = write_stream(as_hip, 1 << 22 if context.on_a_gpu else 1 << 10)
        context.tune_all(source, 3, "--budget", 3)
        context.tool("rewrite", source, "-i")
        context.tool("rewrite", source, "--check")


def arguments_and_symbols(context):
    context.tune_all(write_source("symbols", context.is_amd), 3)


def faulty_variants(context):
    source = write_source("faults", False, {} if context.on_a_gpu else {"400": "4"})
    result = context.tune(source, "--timeout", 1)
    context.record_result("faults.cu", result)
    expected = dict(ok=2, wrong=2, crashed=1, timeout=1, compile_failed=1, launch_failed=0)
    require(result["counts"] == expected, f"the counts are {result['counts']}")
    if context.on_a_gpu:
        require(result["best"]["config"] == {"MODE": 6}, f"the winner is {result['best']}")


def own_timing(context):
    needs(context.on_a_gpu, "a GPU")

    def compare(name, count, staged, tolerance):
        source = write_stream(context.is_amd, count, staged)
        ours = context.tune(source, "--budget", 12)["best"]["time_ms"]
        context.tool("rewrite", source, "-i")
        theirs = float(context.run(build_program(context, source)))
        context.record(name, {"n": count, "ms": ours, "program_ms": theirs, "ratio": ours / theirs})
        return abs(ours / theirs - 1) <= tolerance

    agree = [compare("plain", LARGE, False, 0.03), compare("shared_memory", LARGE, True, 0.03)]
    ten_microseconds = round(LARGE * 0.01 / context.figures["plain"]["ms"])
    agree.append(compare("short", ten_microseconds, False, 0.05))
    require(all(agree), f"our times are not the program's: {context.figures}")


def iterated_stencil(context):
    shutil.copytree(ROOT / "kernels" / "hotspot", "hotspot")
    size = "width=203,height=101" if context.on_a_gpu else "width=43,height=21,duration=3"
    context.tune_all("hotspot/hotspot.cu", 3, "--budget", 3, "--problem", size)


def unedited_program(context):
    on_cpu = context.device["id"] == "cpu"
    needs(context.on_a_gpu or on_cpu, "a GPU")
    compiler = "hipcc" if context.is_amd else NVCC
    needs(shutil.which(compiler), Path(compiler).name)
    source = write_source("plain", context.is_amd, {"16777216": "1000"} if on_cpu else None)
    target = ("--offload-arch=" if context.is_amd else "-arch=") + context.device["architecture"]
    build = f"{compiler} -O2 {'' if on_cpu else target} {source} -o program"
    options = ["--build", build, "--run", "./program", "--measure", "time ([0-9.]+)", "--json"]
    options += ["--device", context.device["id"], "--budget", 4]
    result = json.loads(context.tool("optimize", source, *options))
    (kernel,) = result["kernels"]
    require(kernel["status"] == ("kept" if on_cpu else "improved"), f"the kernel is {kernel}")
    if context.on_a_gpu:
        context.record("speed_up", result["program"]["speed_up"])


def cooperative_launch(context):
    needs(context.on_a_gpu, "a GPU")
    source = write_source("cooperative", context.is_amd)
    context.tune_all(source, 3)
    context.tool("header", source, "-o", "tuned.h")
    runtime = ["-include", "hip/hip_runtime.h"] if context.is_amd else []
    context.run(build_program(context, source, *runtime, "-include", "tuned.h"))


def clusters(context):
    needs_hopper(context)
    result = context.tune(write_source("cluster", False))
    context.record_result("cluster.cu", result)
    # Only the data centre's GPUs have room for 16 blocks.
    least = 3 if context.device["architecture"] in ("sm_90", "sm_100", "sm_103") else 2
    require(result["counts"]["ok"] >= least, f"the counts are {result['counts']}")


def tensor_maps(context):
    needs_hopper(context)
    context.tune_all(write_source("tensor_map", False), 2)


def textures(context):
    needs(not context.device["is_cpu"], "a GPU")
    needs(context.device["architecture"] not in ("gfx942", "gfx950"), "a GPU with textures")
    context.tune_all(write_source("texture", context.is_amd), 2)


def cold_cache(context):
    needs(not context.device["is_cpu"], "a GPU")
    source = write_stream(False, 1 << 20 if context.on_a_gpu else 1 << 10)
    options = (source, "--set", "BLOCK=256", "--set", "ITEMS=4", "--cache")
    times = {cache: context.tune(*options, cache)["best"]["time_ms"] for cache in ("warm", "cold")}
    if context.on_a_gpu:
        context.record("ms", times)
        require(times["cold"] > times["warm"], f"a cold cache is no slower: {times}")


def online_tuning(context):
    program = context.program.with_name("reconstruction")
    needs(context.on_a_gpu and context.is_nvidia, "an NVIDIA GPU")
    needs(program.exists(), "a bundle that was made beside a CUDA toolkit")
    source = Path(shutil.copytree(ROOT / "kernels" / "fourier3d", "kernel")) / "fourier3d.cu"
    # The program fails unless its volume is right.
    untuned = context.run(program, 2000, PRAGMATUNE_ONLINE="off", PRAGMATUNE_CAPTURE="captured")
    context.record("untuned", untuned.splitlines())
    found, give_up = Path(".pragmatune/fourier3d.cu.tuned.toml"), time.monotonic() + 40
    calls = 20000
    while not found.exists() and time.monotonic() < give_up:
        context.record("tuned", context.run(program, calls).splitlines()[-5:])
        calls *= 2
    require(found.exists(), "nothing was tuned in 40 s")
    context.tool("rewrite", source, "--results", found)
    context.tune_all(source, 4, "--capture", "captured", "--budget", 4)


def energy(context):
    needs(context.device["has_energy_counter"], "an energy counter")
    source = write_stream(context.is_amd, LARGE if context.on_a_gpu else 1 << 8)
    result = context.tune_all(source, 2, "--minimize", "energy_j", "--budget", 2)
    watts = [point["metrics"]["power_w"] for point in result["front"]]
    require(watts, "the front is empty")
    if context.on_a_gpu:
        context.record("front", result["front"])
        require(all(10 < each < 2000 for each in watts), f"the front draws {watts} W")


def kernel_library(context):
    needs(context.on_a_gpu and context.is_nvidia, "an NVIDIA GPU and cuBLAS")
    shutil.copytree(ROOT / "kernels", "kernels")
    sizes = dict(m=2040, n=2044, k=2036)
    context.run(NVCC, "-O2", HERE / "vendor.cu", "-lcublas", "-o", "vendor")
    rates = map(float, context.run("./vendor", *sizes.values()).split())
    vendor = dict(zip(("gbyte_per_s", "gflop_per_s"), rates, strict=True))
    context.record("vendor", vendor)
    short = []
    for name, wanted in SHARES.items():
        # A count of configurations, unlike a time, is not used up by making the inputs.
        options = ["--budget", 200 if name == "gemm" else 16]
        if name == "gemm":
            options += ["--problem", ",".join(f"{size}={value}" for size, value in sizes.items())]
        result = context.tune(f"kernels/{name}/{name}.cu", *options)
        ((key, rate),) = result["best"]["metrics"].items()
        counts = result["counts"]
        context.record(name, {"share": rate / vendor[key], "counts": counts})
        require(not counts["wrong"] and not counts["crashed"], f"{name}: the counts are {counts}")
        if rate / vendor[key] < wanted:
            short.append(name)
    require(not short, f"these fall short of their shares: {short}")


def cold_compilers(folder):
    """Returns the variables for a run that is timed from empty caches."""
    cache = str(Path(folder).resolve())
    return {"XDG_CACHE_HOME": cache, "CUDA_CACHE_DISABLE": "1", "PRAGMATUNE_GPU_DUMP": ""}


def physical_cores():
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    files = [Path(topology.format(number)) for number in os.sched_getaffinity(0)]
    return len({file.read_text() if file.exists() else file for file in files})


def compile_scaling(context):
    needs(context.on_a_gpu, "a GPU")
    shutil.copytree(ROOT / "kernels" / "gemm", "gemm")
    options = ("gemm/gemm.cu", "--strategy", "random", "--budget", 96, "--fresh")
    options += ("--problem", "m=256,n=256,k=256")
    options += ("--compiler", "hiprtc" if context.is_amd else "nvrtc")
    seconds = []
    for jobs in (1, len(os.sched_getaffinity(0))):
        result = context.tune(*options, "--jobs", jobs, **cold_compilers(f"cache{jobs}"))
        require(result["counts"]["wrong"] == 0, f"the counts are {result['counts']}")
        seconds.append(result["seconds"]["search"])
        context.record(f"search_seconds_with_{jobs}_jobs", seconds[-1])
    cores, ratio = physical_cores(), seconds[0] / seconds[1]
    context.record("ratio", ratio)
    # Timing is one at a time, which caps the gain at about ten.
    wanted = 0.4 * min(cores, 16)
    require(ratio >= wanted, f"{cores} cores are {ratio:.1f} times as fast as one, not {wanted:g}")


def beside_kernel_tuner(context):
    needs(context.on_a_gpu and context.is_nvidia, "an NVIDIA GPU")
    needs(all(map(find_spec, ("kernel_tuner", "cuda"))), "kernel_tuner and cuda-python")
    source = write_source("transpose", False)
    space = json.loads(context.tool("space", source, "--json"))["kernels"][0]
    job = {"work": "transpose", "source": source, "n": 4096, "restrictions": []}
    job["parameters"] = {p["name"]: p["values"] for p in space["parameters"]}
    start = time.monotonic()
    context.tune(source, "--strategy", "exhaustive", **cold_compilers("cache"))
    middle = time.monotonic()
    peer = ROOT / "test" / "bench" / "speed" / "peer.py"
    context.run(sys.executable, peer, json.dumps(job), **cold_compilers("cache"))
    ours, theirs = middle - start, time.monotonic() - middle
    context.record("seconds", {"ours": ours, "kernel_tuner": theirs, "ratio": theirs / ours})
    require(theirs >= 5 * ours, f"we take {ours:.1f} s, and Kernel Tuner only {theirs:.1f} s")


# Those that prove most come first, in case the time runs out.
STEPS = [both_languages, arguments_and_symbols, faulty_variants, own_timing, iterated_stencil]
STEPS += [unedited_program, cooperative_launch, clusters, tensor_maps, textures, cold_cache]
STEPS += [online_tuning, energy, kernel_library, compile_scaling, beside_kernel_tuner]
