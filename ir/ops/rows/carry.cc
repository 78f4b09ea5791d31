// Chains of instructions that pass a carry on, as arithmetic on long numbers has them. An add is
// never chained to a subtraction: GPUs keep a borrow as the opposite of what the ISA says.
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {

// clang-format off
std::vector<Row> CarryRows() {
  return {
      {"carry.{add,sub}.both.{s,u}32", "W=T,T,T,T", nullptr, {},
       "$X.cc.$G $r0, $0, $2; $Xc.$G $r1, $1, $3; mov.b64 $d, {$r0, $r1}"},
      {"carry.{add,sub}.upper.{s,u}{32,64}", "T=T,T,T,T", nullptr,
       {{"*.add.*", "$T($U($1) + $U($3) + ($U($0) + $U($2) < $U($0)))"},
        {"*.sub.*", "$T($U($1) - $U($3) - ($U($0) < $U($2)))"}, {"*", ""}},
       "$X.cc.$G $W0, $0, $2; $Xc.$G $d, $1, $3"},
      {"carry.{add,sub}.third.{s,u}{32,64}", "T=T,T,T,T", nullptr, {},
       "$X.cc.$G $W0, $0, $2; $Xc.cc.$G $W1, $1, $3; $Xc.$G $d, $W0, $W1"},
      {"carry.{lo,hi}.from_product.{s,u}{32,64}", "T=T,T,T,T", nullptr, {},
       "mad.$X.cc.$G $W0, $0, $1, $2; madc.hi.$G $W1, $0, $1, $3; xor.b$B $d, $W0, $W1"},
      {"carry.{lo,hi}.into_product.{s,u}{32,64}", "T=T,T,T,T", nullptr, {},
       "add.cc.$G $W0, $2, $3; madc.$X.cc.$G $W1, $0, $1, $2; addc.$G $d, $W0, $W1"},
      {"carry.{add,sub}.guarded_first.{s,u}{32,64}", "T=T,T,T,pred", nullptr, {},
       "$X.cc.$G $W0, $2, $1; @$3 $X.cc.$G $W0, $0, $1; $Xc.$G $d, $W0, $2"},
      {"carry.{add,sub}.guarded_second.{s,u}{32,64}", "T=T,T,T,pred", nullptr, {},
       "$X.cc.$G $W0, $0, $1; @$3 $Xc.cc.$G $W0, $2, $1; $Xc.$G $d, $W0, $2"},
      {"carry.{add,sub}.alone.{s,u}{32,64}", "T=T,T", nullptr,
       {{"*.add.*", "$T($U($0) + $U($1) < $U($0))"}, {"*.sub.*", "$T(0 - $U($U($0) < $U($1)))"}, {"*", ""}},
       "$X.cc.$G $W0, $0, $1; $Xc.$G $d, 0, 0"},
  };
}
// clang-format on

}  // namespace warpsmith::ir
