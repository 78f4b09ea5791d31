#!/usr/bin/env bash
# Makes these fixtures anew in /tmp/fixture. Usage: make.sh WARPSMITH_2.0.0 NVDISASM
set -euo pipefail
warpsmith=$(realpath "$1")
real=$(command -v ptxas)
WARPSMITH_NVDISASM=$(realpath "$2")
mkdir /tmp/fixture
cd /tmp/fixture
export XDG_CACHE_HOME=$PWD/cache WARPSMITH_NVDISASM

# A ptxas that crashes on one op, and otherwise runs the given command.
plant() {
  cat >ptxas <<END
#!/bin/sh
[ "\$1" = kernel.ptx ] || exec $real "\$@"
grep -qF $1 kernel.ptx && kill -SEGV \$\$
$2
END
  chmod +x ptxas
}
features='no-tma,no-cooperation,no-calls,no-tensors,no-casts,no-branches'
flags=(--toolchain ./ptxas --route ptx --seed 3 --arch sm_90a --jobs 1 --features "$features")
fuzz() { "$warpsmith" fuzz "${flags[@]}" --on cpu --guided-share 0 --avoid none --out campaign "$@"; }
id_of() { "$warpsmith" list campaign --match "$1" | awk 'NR == 2 { print $1 }'; }

cat >shift.ws <<END
warpsmith 3
build ptx sm_90a -O3
kernel threads 1 in 16 out 16 {
  var x: u32
  var wide: s64
  load x, in[0]
  cvt.s64.u32 wide, x
  shl.b64 wide, wide, 0
  store out[0], wide
}
inputs { thread ffffffff000000000000000000000000 }
END
plant popc.b32 "exec $real \"\$@\""
fuzz --cases 24
"$warpsmith" triage shift.ws --on cpu --toolchain ./ptxas --out campaign
# The time runs out while failures wait.
plant bfind.s64 "exec $real \"\$@\""
fuzz --reduce-share 0 --duration 4s
"$warpsmith" mark campaign "$(id_of shl)" reported https://example.com/bugs/2
echo 'A note of my own.' >"campaign/findings/$(id_of shl)/notes.txt"
"$warpsmith" corpus add campaign "$(id_of shl)" --name shift
plant none 'echo >kernel.cubin'
"$warpsmith" bundle write bundle "${flags[@]}" --cases 1
"$warpsmith" gen --seed 2 --features "$features" >version3.ws
"$warpsmith" list campaign --json >list.json
"$warpsmith" status campaign --json >status.json
