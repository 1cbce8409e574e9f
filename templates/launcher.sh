@shebang@
# Replaces FlameGraph's @command@.pl, for both sh and Perl. The kernel ignores the end of the long first
# line, where the word "perl" makes `perl -w` run this file itself. For Perl, `q=...=` below is a string.
# shellcheck disable=SC2034
q=1 #= and exec("/bin/sh", "--", $0, @ARGV); die "cannot run /bin/sh: $!\n"; __END__

launcher=$0
[ ! -L "$launcher" ] || launcher=$(readlink -f -- "$launcher")
case $launcher in /*) ;; *) launcher=./$launcher ;; esac
prefix=${launcher%/*}/../..
# shellcheck disable=SC3013 # dash, bash and BusyBox all have -ef.
if [ "${launcher%/*}" -ef "$prefix/libexec/flamediff" ] && [ -x "$prefix/bin/flamediff" ]; then
  exec "$prefix/bin/flamediff" @command@ "$@"
fi
exec flamediff @command@ "$@"
