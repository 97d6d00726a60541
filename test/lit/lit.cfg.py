"""Each test runs under bash in an empty folder of its own."""

import os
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

config.substitutions += [
    ("%{python}", sys.executable),
    ("%{cmake}", config.cmake),
    ("%{source}", config.source_dir),
    ("%{build}", config.build_dir),
    # `%{json} 'EXPR'` reads JSON as `j` and fails unless each Python expression is true.
    ("%{json}", f"{sys.executable} {config.test_source_root}/Inputs/check_json.py"),
    # `%{exit} 2 COMMAND` fails unless the command ends with that status.
    ("%{exit}", f"bash {config.test_source_root}/Inputs/expect_exit.sh"),
]

if recorded := os.environ.get("PRAGMATUNE_RECORDED"):
    config.available_features.add("recorded")
    config.substitutions.append(("%{recorded}", recorded))
