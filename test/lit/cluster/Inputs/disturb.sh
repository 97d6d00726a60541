#!/usr/bin/env bash
# disturb.sh SIGNAL WHOM COMMAND...
# Runs a job. Once it has stored four results, sends the signal to the rank WHOM, to the `launcher`,
# or with `all` to every process of the job, as a batch system does.
# Ends with the job's status.
signal=$1 whom=$2
shift 2
DISTURBED=$PWD "$@" &
job=$!
until (($(sqlite3 -readonly .pragmatune/results.db 'select count(*) from measurements' 2>/dev/null) + 0 >= 4)); do
  kill -0 $job || exit 99
  sleep 0.02
done
victims=()
for process in $(pgrep pragmatune); do
  grep -qzxF "DISTURBED=$PWD" "/proc/$process/environ" &&
    { [[ $whom == all ]] || grep -qzx "OMPI_COMM_WORLD_RANK=$whom" "/proc/$process/environ"; } &&
    victims+=("$process")
done 2>/dev/null
[[ $whom != launcher ]] || victims=("$job")
kill "-$signal" "${victims[@]}"
wait $job
