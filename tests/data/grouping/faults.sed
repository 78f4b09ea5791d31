# Twenty planted faults, one on each line that has a name above it. scripts/faulty-ptxas applies them.

# minimum
s/(\s)min\.s32\b/\1max.s32/g
# count
s/\bpopc\.b32\b/clz.b32/g
# high_product
s/\bmul\.hi\.u32\b/mul.lo.u32/g
# rounding
s/\bcvt\.rp\.f32\.([su](32|64))\b/cvt.rm.f32.\1/g
# reversal
s/\bbrev\.b(32|64)\b/not.b\1/g
# funnel
s/\bshf\.l\.wrap\b/shf.r.wrap/g
# sign
s/\bcopysign\.f32\b/max.f32/g
# difference
s/\bsad\.s32\b/sad.u32/g
# dot_product
s/\bdp4a\.s32\.s32\b/dp4a.u32.u32/g
# ballot
s/\bvote\.sync\.any\b/vote.sync.all/g
# root
s/\bsqrt\.rz\b/sqrt.rp/g
# remainder_by_constant
s/\brem(\.s32[^;]*, (0x)?[0-9a-f]+;)/div\1/g
# comparison_with_constant
s/\bsetp\.gt\.s64([^;]*, (0x)?[0-9a-f]+;)/setp.gt.u64\1/g
# guarded_xor
s/(@!?%\w+\s+)xor\.b32/\1or.b32/g
# inversion_then_and
s/\bnot\.b32(\s+(%\w+),[^;]*;\s*and\.b32\s+%\w+, (%\w+, )?\2[,;])/mov.b32\1/g
# negation_then_or
s/\bnot\.pred(\s+(%\w+),[^;]*;\s*or\.pred\s+%\w+, (%\w+, )?\2[,;])/mov.pred\1/g
# shift_then_sum
s/\bshr\.s32(\s+(%\w+),[^;]*;\s*add\.[su]32\s+%\w+, (%\w+, )?\2[,;])/shr.u32\1/g
# or_then_comparison
s/(\s)or\.b32(\s+(%\w+),[^;]*;\s*setp\.(lt|gt|le|ge)\.[su]32\s+%\w+, (%\w+, )?\3[,;])/\1and.b32\2/g
# refusal
s/\bfns\.b32\b/planted.b32/g
# crash
s/\bbmsk\.clamp\b/PLANTED_CRASH/g
