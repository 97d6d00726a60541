# Sourced with a base source. A case is a sed script that makes k.cu from it.
base=$1

edit() { sed "$1" "$base" >k.cu && { [[ -z $1 ]] || ! cmp -s k.cu "$base"; } && cp k.cu before; }

# writes SCRIPT NAME=V
writes() { edit "$1" && pragmatune rewrite k.cu --set "$2" -i && ! cmp -s k.cu before; }

# refuses SCRIPT NAME=V PATTERN
refuses() {
  edit "$1" && ! pragmatune rewrite k.cu --set "$2" -i 2>refusal && cat refusal &&
    grep -q "$3" refusal && cmp k.cu before
}
