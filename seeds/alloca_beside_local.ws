// warpsmith corpus entry: 2
// title: ptxas -O1: alloca after stacksave, beside a local variable, reads a register that nothing wrote
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: mov.b32 mov.b32 stacksave.u64 st.local.u32 st.local.u32 ld.local.u32 stackrestore.u64 mov.b32 st.local.b32 ld.local.b32 st.global.b32
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  local v0: u32
  stack.u32 v0, 0, 0
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
