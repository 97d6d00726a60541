"""Each test runs under bash in an empty folder of its own."""

import os
import shutil
import subprocess
import sys

import lit.formats

config.name = "pragmatune"
config.test_format = lit.formats.ShTest(
    execute_external=True, preamble_commands=["rm -rf %t && mkdir -p %t && cd %t"]
)
config.suffixes = [".test", ".cl", ".cu", ".hip"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test", "lit")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

for name in ("ASAN_OPTIONS", "CUDA_HOME", "ROCM_PATH"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions += [
    ("%{python}", sys.executable),
    ("%{cmake}", config.cmake),
    ("%{source}", config.source_dir),
    ("%{build}", config.build_dir),
    # `%{json} 'EXPR'` reads JSON as `j` and fails unless each Python expression is true.
    ("%{json}", f"{sys.executable} {config.test_source_root}/Inputs/check_json.py"),
    ("%{results}", f"{sys.executable} {config.test_source_root}/Inputs/made_up_results.py"),
    # `%{exit} 2 COMMAND` fails unless the command ends with that status.
    ("%{exit}", f"bash {config.test_source_root}/Inputs/expect_exit.sh"),
]

for name in ("recorded", "schemas"):
    if folder := os.environ.get(f"PRAGMATUNE_{name.upper()}"):
        config.available_features.add(name)
        config.substitutions.append((f"%{{{name}}}", folder))

if python := os.environ.get("PRAGMATUNE_KERNEL_TUNER"):
    config.available_features.add("kernel-tuner")
    config.substitutions.append(("%{kernel-tuner}", python))

for program in ("nvcc", "chromium"):
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)

if subprocess.run([sys.executable, "-c", "import pyopencl"], capture_output=True).returncode == 0:
    config.available_features.add("pyopencl")

with open(os.path.join(config.build_dir, "compile_commands.json")) as commands:
    if "cluster/Mpi.cpp" in commands.read() and shutil.which("mpirun"):
        config.available_features.add("mpi")
config.substitutions.append(
    (
        "%{mpirun}",
        "mpirun --allow-run-as-root --oversubscribe --bind-to none "
        "--mca btl self,vader --mca oob_tcp_if_include lo",
    )
)

for feature, architecture in (("nvrtc", "sm_90"), ("hiprtc", "gfx90a")):
    probe = os.path.join(config.test_source_root, "Inputs", "probe.hip")
    tried = subprocess.run(
        ["pragmatune", "check", probe, "--arch", architecture],
        env=config.environment,
        capture_output=True,
        text=True,
    )
    if tried.returncode == 0:
        config.available_features.add(feature)
    elif "was not found" in tried.stderr:
        lit_config.note(f"skipping the tests that need {feature}: {tried.stderr.splitlines()[-1]}")
    else:
        lit_config.fatal(f"{feature} does not compile {probe}:\n{tried.stdout}{tried.stderr}")

doubles = os.path.join(config.build_dir, "test", "gpu", "lib")
for feature, library in (
    ("cuda-double", "libcuda.so.1"),
    ("nvml-double", "libnvidia-ml.so.1"),
    ("hip-double", "libamdhip64.so.7"),
):
    if os.path.exists(os.path.join(doubles, library)):
        config.available_features.add(feature)
# The doubles find the source of each cached binary in the dump, so the two stay together.
dump = os.path.join(config.environment["XDG_CACHE_HOME"], "dump")
config.substitutions.append(("%{doubles}", f"LD_LIBRARY_PATH={doubles} PRAGMATUNE_GPU_DUMP={dump}"))

rocm6 = os.path.join(config.source_dir, "build", "rocm6")
if os.path.exists(os.path.join(rocm6, "lib", "libhiprtc.so.6")):
    config.available_features.add("rocm6")
    config.substitutions.append(("%{rocm6}", rocm6))
else:
    lit_config.note("skipping the tests that need rocm6")
