// A finding's title, in the words of PTX.
#pragma once

#include <string>

#include "triage/evidence/explanation.h"

namespace warpsmith::triage {

// As "ptxas -O1: cvt.sat.s16.s32 then cvt.sat.f32.f16 loses .sat". `symptom` is what the wrong
// values tell, if anything.
std::string TitleOf(const Failure& reduced, const Study& study, const std::string& symptom,
                    const std::optional<oracles::WrongInstruction>& first_wrong);
// For a user's own kernel.
std::string TitleOf(const FailingSubject& reduced, const Study& study,
                    const std::optional<oracles::WrongInstruction>& first_wrong);

// As "reads a register that nothing wrote". Empty if the failure has no hazard.
std::string HazardText(const oracles::Verdict& verdict);

}  // namespace warpsmith::triage
