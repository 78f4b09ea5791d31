#!/usr/bin/env bash
# Makes these fixtures anew in /tmp/fixture. Usage: make.sh WARPSMITH_1.0.0
set -euo pipefail
warpsmith=$(realpath "$1")
real=$(command -v ptxas)
mkdir /tmp/fixture
cd /tmp/fixture
export XDG_CACHE_HOME=$PWD/cache

# A ptxas that compiles nothing. It refuses the first op, and crashes on the others.
plant() {
  cat >ptxas <<END
#!/bin/sh
[ "\$1" = kernel.ptx ] || exec $real "\$@"
grep -qF $1 kernel.ptx && echo 'ptxas error   : A planted refusal' && exit 255
grep -qF $2 kernel.ptx && kill -SEGV \$\$
grep -qF $3 kernel.ptx && kill -ABRT \$\$
echo >kernel.cubin
END
  chmod +x ptxas
}
flags=(--toolchain ./ptxas --route ptx --seed 3 --arch sm_90a --jobs 1
  --features 'no-tma,no-cooperation,no-calls,no-tensors,no-casts,no-branches')
fuzz() { "$warpsmith" fuzz "${flags[@]}" --on cpu --avoid none --baseline-share 0 "$@"; }
id_of() { "$warpsmith" list campaign --match "$1" | awk 'NR == 2 { print $1 }'; }

plant none none bfind.u32 && fuzz --out earlier --cases 256
# One refusal gets two ids, of which the merge makes one a former id.
plant cnot.b32 none none && fuzz --out a --cases 256 --shard 0/2
plant clz.b32 none none && fuzz --out b --cases 256 --shard 1/2
"$warpsmith" merge a b -o campaign
plant none popc.b32 bfind.u32 && fuzz --out campaign --cases 448 --known earlier --audit-share 0.5
plant none popc.b32 brev.b32 && fuzz --out campaign --cases 576 --reduce-share 0.001
"$warpsmith" mark campaign "$(id_of popc)" reported https://example.com/bugs/1
echo 'A note of my own.' >"campaign/findings/$(id_of popc)/notes.txt"
"$warpsmith" corpus add campaign "$(id_of popc)" --name popc
"$warpsmith" bundle write bundle "${flags[@]}" --cases 1
"$warpsmith" gen --seed 2 "${flags[@]: -2}" >version3.ws
"$warpsmith" list campaign --json >list.json
"$warpsmith" status campaign >status.txt
"$warpsmith" show campaign "$(id_of cnot)" >show.txt
