# exercise.sh GENERATOR CMAKE_ARGUMENT...: takes the outside project through its life.
set -euxo pipefail
cp -r "$(dirname "$0")/project" "$1 project"
cd "$1 project"
# build [PRESENT [ABSENT]]: what the log must have, and what it must not.
build() { cmake --build out 2>&1 | tee log && grep -E "${1:-}" log && ! grep -E "${2:-^never}" log; }

cmake -B out -G "$@"
build 'warning: .*defaults'
[[ $(out/app) == "8 $PWD/src/main.cpp:4" ]]
build '' 'Applying|Building'
cmake -B out -DPRAGMATUNE_STRICT=ON
build && exit 1

cmake --build out --target pragmatune-tune
build main.cpp other.cpp
[[ $(out/app) == 16* && $(out/lookup) == -DGROUP=16 ]]
grep 'define GROUP 8' include/group.inc
build '' 'Applying|Building'
ctest --test-dir out -R lint --no-tests=error
ctest --test-dir out -R baked && exit 1

echo '// A comment.' >>src/scale.cl
build Applying Building
cmake -B out -DPRAGMATUNE_STRICT=OFF
build
sed -i '$a #undef FACTOR\n#define FACTOR 3' include/group.inc
build stale
[[ $(out/app) == 8* ]]

# A source that would see other values than the kernel is refused.
cmake --build out --target pragmatune-tune
echo '#include "group.inc"' >>src/other.cpp
build && exit 1
grep 'would see the old values' log
