# check_kernels.sh ROOT EXTENSION [OPTION...] checks each such source of the library.
set -e
for source in "$1"/kernels/*/*."$2"; do
  [[ $source != */hgemm.cu || $* != *hip* ]] || continue
  pragmatune check "$source" "${@:3}" 2>&1 | tee log
  [[ ${PIPESTATUS[0]} == 0 ]]
  if grep -q vacuous log; then exit 1; fi
done
