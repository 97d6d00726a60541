# Sourced with the name of a check. A case is a sed script that makes k.cu from sum.cu.
check=$1
base=$(dirname "${BASH_SOURCE[0]}")/sum.cu

edit() { sed "$1" "$base" >k.cu && { [[ -z $1 ]] || ! cmp -s k.cu "$base"; }; }

# silent SCRIPT [OPTION...]
silent() { edit "$1" && pragmatune lint k.cu --checks "$check" --werror "${@:2}"; }

# warns SCRIPT MESSAGE [OPTION...]
warns() {
  edit "$1" && pragmatune lint k.cu --checks "$check" "${@:3}" | tee found &&
    grep -F "$2" found | grep -q "warning: .* \[$check\]$"
}

# fixes TEXT: after `warns`, --fix writes TEXT and leaves no finding.
fixes() { pragmatune lint k.cu --fix && grep -qF "$1" k.cu && pragmatune lint k.cu --werror; }
