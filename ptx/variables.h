// The declarations of variables, parameters and registers, and what variables start out with.
#pragma once

#include <string_view>

#include "ptx/module.h"
#include "ptx/scopes.h"
#include "support/scanner.h"

namespace warpsmith::ptx {

// What the names of one declaration share.
struct Declaration {
  Symbol element;  // With no name, and the bytes of one element.
  int lanes = 1;
  bool in_registers = false;

  RegisterType register_type() const;
};

bool StartsDeclaration(std::string_view token);
// Up to its first name.
Declaration ReadDeclaration(Scanner& in);
// One name, with its dimensions and its initialiser.
Symbol ReadVariable(Scanner& in, const Declaration& declaration, const Scopes& scopes);

}  // namespace warpsmith::ptx
