#!/usr/bin/env bash
# wheel.sh [STEP...]: tries what `./run wheel` wrote into dist, outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
PRAGMATUNE_BUILD_DIR=$(realpath "${PRAGMATUNE_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/pragmatune-build}")
toolchain=$PRAGMATUNE_BUILD_DIR/env
wheel=$(ls -t "$root"/dist/pragmatune-*.whl | head -1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH PRAGMATUNE_EXECUTABLE CUDA_HOME CUDA_PATH
export PRAGMATUNE_BUILD_DIR PYTHONDONTWRITEBYTECODE=1 XDG_CACHE_HOME=$work/cache
prefix="$work/my env"
manual=$prefix/share/doc/pragmatune

step_binaries() {
  (($(stat -c %s "$wheel") < 100 << 20))
  python3 "$root/test/package/check_binaries.py" "$prefix"/bin/pragmatune "$prefix"/lib/pragmatune/*
}

step_tarball() {
  tar xf "${wheel%-py3-*}"-linux-x86_64.tar.gz --strip-components 1
  cmp bin/pragmatune "$prefix/bin/pragmatune"
  bin/pragmatune lint --werror share/doc/pragmatune/kernels/gemm/gemm.cu
}

# The environment is not activated, so the package has to find its own tool.
step_python() {
  [[ $("$prefix/bin/python" -c 'import pragmatune; print(pragmatune.executable())') == "$prefix"/* ]]
  "$prefix/bin/pip" install -q numpy pandas pyopencl
  PYTHONPATH=$root/test/lit/python/Inputs "$prefix/bin/python" -m unittest test_lookup
}

step_manual() {
  local page
  "$prefix/bin/pip" install -q numpy pandas pyopencl
  for page in python check drivers; do
    mkdir $page
    (cd $page && PATH=$prefix/bin:$PATH python3 "$root/test/lit/Inputs/run_manual.py" "$manual/docs/$page.md")
  done
  cp -r "$manual/kernels" .
  "$prefix/bin/pragmatune" tune kernels/axpy/axpy.cl --problem n=65536 --budget 2
}

# CMake finds the package through PATH, and the runtime brings the libraries that it needs.
step_cmake() {
  PATH=$prefix/bin:$PATH cmake -S "$manual/docs/examples/contrast" -B out -G Ninja
  cmake --build out
  ldd out/contrast | grep -F "$prefix/lib/pragmatune/libsqlite3"
  out/contrast
}

# The libraries that `record` loads into a program find theirs, though the path has a space.
step_record() {
  "$prefix/bin/pragmatune" record --device cpu --run 'cat /proc/self/maps' >maps
  grep -F "$prefix/lib/pragmatune/libpragmatune-cudart.so" maps
}

# with_glibc_2_28 COMMAND...: in a root that has only the toolchain's C and C++ libraries, with
# their headers where RHEL has them.
with_glibc_2_28() {
  local sysroot=$toolchain/x86_64-conda-linux-gnu/sysroot library binds=()
  for library in "$sysroot"/lib64/*.so* "$toolchain"/lib/lib{stdc++.so.6,gcc_s.so.1,z.so.1}; do
    [[ ! -e $library ]] || binds+=(--ro-bind "$library" "/lib64/${library##*/}")
  done
  local cxx=$toolchain/x86_64-conda-linux-gnu/include/c++/12.2.0 header
  for header in "$sysroot"/usr/include/*; do
    binds+=(--ro-bind "$header" "/usr/include/${header##*/}")
  done
  for header in "$cxx"/*; do
    binds+=(--ro-bind "$header" "/usr/include/c++/12/$(basename "${header/%conda-linux-gnu/redhat-linux}")")
  done
  binds+=(--ro-bind "$toolchain"/lib/gcc/x86_64-conda-linux-gnu/12.2.0 /usr/lib/gcc/x86_64-redhat-linux/12)
  bwrap "${binds[@]}" --ro-bind /proc /proc --dev /dev --tmpfs /tmp --bind "$work" "$work" \
    --setenv XDG_CACHE_HOME /tmp --setenv TMPDIR /tmp "$@"
}

# That root has no CUDA toolkit either, so NVRTC can only come from the extra.
step_old_glibc() {
  local extra
  with_glibc_2_28 /lib64/libc.so.6 | grep 'version 2\.28'
  for extra in cuda12 cuda13; do
    python3 -m venv $extra
    $extra/bin/pip install -q "$wheel"
    set -- $extra/bin/pragmatune check "$manual/kernels/hgemm/hgemm.cu" --arch sm_80 --budget 1
    (with_glibc_2_28 "$@" 2>&1 || true) | grep 'NVRTC.*was not found'
    $extra/bin/pip install -q "${wheel}[$extra]"
    with_glibc_2_28 "$@"
    rm -r $extra
  done
}

# This builds the last commit, which is quick where `./run wheel` has built the same sources.
step_git() {
  python3 -m venv env
  env/bin/pip install -q "git+file://$root@$(git -C "$root" rev-parse HEAD)"
  env/bin/python -c 'import pragmatune'
  env/bin/pragmatune lint --werror "$manual/kernels/gemm/gemm.cu"
}

step_pre_commit() {
  python3 -m venv ../hooks
  ../hooks/bin/pip install -q pre-commit
  git init -q
  printf '#pragma tune param(TILE: 1 to)\n#define TILE 1\n' >bad.cl
  printf '#pragma tune param(N: 1, 2)\n#define N 1\n#pragma tune kernel(k) block(N) grid(1) args(x[2])
__kernel void k(__global int *x) { x[0] = 1; }\n' >good.cl
  cat >from-source.yaml <<END
repos: [{repo: "$root", rev: "$(git -C "$root" rev-parse HEAD)", hooks: [{id: pragmatune-lint}]}]
END
  cat >from-wheel.yaml <<END
repos:
  - repo: local
    hooks:
      - {id: pragmatune-lint, name: pragmatune lint, entry: pragmatune lint --werror,
         language: python, additional_dependencies: ["$wheel"]}
END
  git add .
  local config
  export PRE_COMMIT_HOME=$work/pre-commit
  for config in from-wheel.yaml from-source.yaml; do
    ../hooks/bin/pre-commit run -c $config --files good.cl | grep Passed
    (../hooks/bin/pre-commit run -c $config --files bad.cl || true) | grep 'bad.cl:1:.*error'
  done
}

python3 -m venv "$prefix"
"$prefix/bin/pip" install -q --no-index "$wheel"
(($#)) || set -- binaries tarball python manual cmake record old_glibc git pre_commit
for step; do
  echo "== $step"
  mkdir "$work/$step"
  (cd "$work/$step"; "step_$step")
done
echo "$# passed, 0 failed"
