# expect_exit.sh STATUS COMMAND...: fails unless COMMAND ends with STATUS.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] || { echo "exit status $status, not $expected" >&2; exit 1; }
