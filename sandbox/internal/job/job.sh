# Process 1 of a job's container. Its arguments are the command.
#
# stdin:  a line with a marker and a size, a tar archive of that size, then a line now and then: an empty
#         one to make the script check on the command, or "stop" when its time is up.
# stdout: the marker, the command's output, the marker and the exit code, a tar archive.
# It exits with 98 if stdin ends while the command runs.

read -r marker size || exit 1
head -c "$size" | tar -xmf - -C / || exit 1
exec 3</tmp/.job/stdin
. /tmp/.job/settings
rm -r /tmp/.job || exit 1
echo "$marker"

(
  set_variables
  exec "$@"
) <&3 3<&- &
command=$!
exec 3<&-

running() {
  read -r status <"/proc/$command/stat" || return 1
  case ${status##*) } in Z*) return 1 ;; esac
}

# Process 1 is the only one that the command cannot kill or stop, so it is the one that listens
# for the harness's death. It starts no process from here on, as there may be none left to start.
exec 2>/dev/null
while running; do
  read -r tick || exit 98
  [ "$tick" = stop ] && break
done
kill -9 -1
wait "$command"
code=$?

# The command may have left stdout non-blocking, which opening it afresh undoes.
true >/proc/self/fd/1 && exec >/proc/self/fd/1
echo "$marker$code"
collect
