# Prints PTX with one instruction changed. scripts/random-fault-ptxas runs it.

BEGIN {
  split("add sub sub add min max max min and or or and xor or shr.u shl.b mul.lo add mul.f add.f mul.rn add.rn " \
        "neg abs abs neg ex2 lg2 lg2 ex2 rsqrt sqrt sin cos cos sin popc clz " \
        "setp.lt setp.ge setp.ge setp.lt setp.gt setp.le setp.le setp.gt setp.eq setp.ne setp.ne setp.eq", pairs)
  for (i = 1; i in pairs; i += 2) other[pairs[i]] = pairs[i + 1]
}

{ lines[NR] = $0 }

# Not every awk's rand() repeats itself for a seed.
function draw() {
  state = state * 16807 % 2147483647
  return state / 2147483647
}

function operation(line, name) {
  for (name in other) {
    if (match(line, "[ \t]" name "[.0-9]") && line !~ /\.(wide|cc|sat|xorsign)|u16x2/)
      return substr(line, 1, RSTART) other[name] substr(line, RSTART + RLENGTH - 1)
  }
  return line
}

# The second source takes the place of the first, or the other way round.
function operand(line, parts, count, first, second) {
  count = split(line, parts, ",")
  if (count < 3 || line ~ /[{[|]|selp|shfl|bf[ei]|cvt|wide|shl|shr|set/) return line
  first = parts[2]; second = parts[3]
  gsub(/[ \t;]/, "", first); gsub(/[ \t;]/, "", second)
  if (first !~ /^%/ || second !~ /^%/) return line
  return parts[1] ", " (draw() < 0.5 ? first ", " first : second ", " second) (count > 3 ? "," parts[4] : ";")
}

function constant(line, digit) {
  if (match(line, /0f[0-9A-F]+/)) {
    digit = substr(line, RSTART + 4, 1)
    return substr(line, 1, RSTART + 3) (digit == "C" ? "8" : "C") substr(line, RSTART + 5)
  }
  if (line ~ /bar|\.sync|cp\.async|mma|lop3/ || !match(line, /, *\t*-?[0-9]+ *[,;]/) || RLENGTH > 12) return line
  return substr(line, 1, RSTART) " " (substr(line, RSTART + 1, RLENGTH - 2) + 1) substr(line, RSTART + RLENGTH - 1)
}

function guard(line) {
  if (!sub(/@!%/, "@%", line)) sub(/@%/, "@!%", line)
  return line
}

END {
  state = seed % 2147483646 + 1
  for (i = 0; i < 8; ++i) draw()
  kind = int(4 * draw())
  for (tries = 0; tries < 100000; ++tries) {
    at = 1 + int(NR * draw())
    if (tries % 20000 == 19999) kind = (kind + 1) % 4
    if (lines[at] !~ /^[ \t]+[@a-z].*;/) continue
    changed = kind == 0 ? operation(lines[at]) : kind == 1 ? operand(lines[at]) : kind == 2 ? constant(lines[at]) : guard(lines[at])
    if (changed == lines[at]) continue
    print at ":" lines[at] " ->" changed > log_file
    lines[at] = changed
    break
  }
  for (at = 1; at <= NR; ++at) print lines[at]
}
