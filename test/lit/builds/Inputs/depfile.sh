# depfile.sh SOURCE FOLDER...: in each folder, make and Ninja stage SOURCE again when, and only
# when, it has changed.
set -ex
for folder in "${@:2}"; do
  mkdir "$folder"
  cp "$1" "$folder/k.cl"
  pushd "$folder"
  printf 'k.d:\n\tpragmatune stage k.cl -o out --depfile k.d\n-include k.d\n' >Makefile
  printf 'rule r\n command = pragmatune stage k.cl -o out --depfile n.d\n depfile = n.d\nbuild n.d: r\n' >build.ninja
  touch -d '-1 hour' k.cl
  make -s k.d
  ninja
  make k.d | grep 'is up to date'
  ninja | grep 'no work to do'
  sleep 0.05
  echo '// For make.' >>k.cl
  make -s k.d
  grep 'For make' out/k.cl
  echo '// For Ninja.' >>k.cl
  ninja
  grep 'For Ninja' out/k.cl
  popd
done
