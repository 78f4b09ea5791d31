// A folder in which Warpsmith's files and a person's may stand side by side. A hidden, sealed
// manifest has the checksum of each file that the writer put there, and only those that still match
// it are ever replaced or removed.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "support/output_file.h"

namespace warpsmith::inline support {

// Contents by name. An empty one stands for a file that is not to be there.
using Files = std::map<std::string, std::string>;

class OutputFolder {
 public:
  // `writer` is one word, as "export". No writer touches the files of another.
  OutputFolder(Path folder, const std::string& writer);

  const Path& path() const { return folder_; }
  const std::string& manifest_name() const { return manifest_name_; }

  // Whether the writer put it there, and it is unchanged.
  bool Owns(const std::string& name) const;
  // From now on the file, as it is now, counts as the writer's.
  void Claim(const std::string& name);
  // Fails if anything that the writer does not own is in the way.
  absl::Status Check(const Files& files) const;
  // Checks, writes all to a temporary folder in `scratch`, and only then moves them into place. So
  // a full disk changes nothing, and a new folder is never seen half done.
  absl::Status Write(const Files& files, const Path& scratch);
  // Removes what the writer owns, and the folder if that leaves it empty.
  void Remove();

 private:
  bool Holds(const std::string& name, const std::string& content) const;

  Path folder_;
  std::string manifest_name_;
  std::set<std::pair<std::string, std::string>> owned_;  // Names and checksums.
};

// The first of `path`, PATH.2 and so on in which nothing is in the way of `files`.
OutputFolder FreeFolder(const Path& path, const std::string& writer, const Files& files);

}  // namespace warpsmith::inline support
