// Runs each *.txt of this folder. README.md has the commands.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "ledger/rules/time.h"
#include "tests/scenarios/deployment.h"
#include "tests/scenarios/presentation.h"

namespace settled::testing {
namespace {

std::filesystem::path transcript_folder() { return SETTLED_SOURCE_DIR "/tests/scenarios"; }

std::vector<std::string> transcript_names() {
  std::vector<std::string> found;
  for (const auto& file : std::filesystem::directory_iterator(transcript_folder())) {
    if (file.path().extension() == ".txt") found.push_back(file.path().stem());
  }
  std::ranges::sort(found);
  return found;
}

// Removes and returns the text before `separator`, or all of it.
std::string take_until(std::string& text, std::string_view separator) {
  const std::size_t end = std::min(text.find(separator), text.size());
  std::string taken = text.substr(0, end);
  text.erase(0, end + separator.size());
  return taken;
}

json::Object object_argument(const std::string& text) {
  auto parsed = json::parse(text.empty() ? "{}" : text);
  if (!parsed) throw std::invalid_argument(parsed.error().message + ": " + text);
  return std::move(parsed->as_object());
}

class Interpreter {
 public:
  Interpreter() {
    keys_["owner"] = json::text(deployment_.founded(), "ownerKey");
    keys_["agent"] = json::text(deployment_.founded(), "agentKey");
  }

  // The lines that the command prints.
  std::string run(std::string command) {
    const std::string word = take_until(command, " ");
    if (word == "restart" && command.empty()) {
      deployment_.restart();
    } else if (word == "restart" && command == "without projections") {
      deployment_.restart_without_projections();
    } else if (word == "restart" && command.starts_with("with ")) {
      const json::Value chosen = object_argument(command.substr(command.find(' ')));
      deployment_.operator_rules = {
          rules::AddressRules::allowing(json::texts(chosen, "allowOutbound")).value(),
          json::texts(chosen, "deploymentEditors")};
      if (const json::Value* seconds = json::member(chosen, "coolingOff"))
        deployment_.operator_rules.cooling_off = seconds->as_int64() * 1'000'000;
      deployment_.restart();
    } else if (word == "name") {
      const std::string name = take_until(command, " ");
      keys_[name] = last_.at(command.empty() ? "key" : command).as_string();
    } else if (word == "member") {
      const std::string name = take_until(command, " ");
      add_member(name, command);
    } else if (word == "soon") {
      soon_ = std::chrono::system_clock::now() + std::chrono::seconds(2);
      placeholders_.define("<soon>", rules::format_time(api::wall_time() + 2'000'000));
    } else if (word == "wait") {
      std::this_thread::sleep_until(soon_ + std::chrono::milliseconds(50));
    } else if (word == "recover") {
      const std::string email = take_until(command, " ");
      last_ = deployment_.recover(command, email);
      return show("", "*");
    } else {
      return call(word, std::move(command));
    }
    return "";
  }

 private:
  std::string call(std::string who, std::string command) {
    const std::string name = take_until(who, "@");
    const std::string key = keys_.contains(name) ? keys_.at(name) : name;
    const Channel via = who.empty() ? Channel::rest : named<Channel>(who).value();
    std::string input = placeholders_.expand(take_until(command, " | "));
    std::string capability = take_until(input, " ");
    json::Object arguments = object_argument(take_until(input, " WITH "));
    std::string_view usual = "*";
    if (capability == "plan") {
      arguments = Deployment::plan_arguments(arguments);
      usual = "changes.key changes.action changes.effects changes.risk changes.refusal";
      capability = "plan_settings";
    } else if (capability == "apply") {
      arguments = deployment_.apply_arguments(key, arguments);
      usual = "applied.key applied.action seq";
      capability = "apply_settings";
    }
    for (const auto& [member, value] : object_argument(input)) arguments[member] = value;
    last_ = deployment_.call(key, capability, std::move(arguments), via);
    return show(command, usual);
  }

  // A refusal always shows its code, so that no choice of members can hide it.
  std::string show(std::string_view chosen, std::string_view usual) {
    std::string paths(chosen.empty() ? usual : chosen);
    if (json::member(last_, "error") != nullptr && chosen != "*") {
      const bool stopped = json::member(last_, "failed") != nullptr;
      paths = stopped ? "data.refusals.key data.refusals.code data.refusals.data seq" : "code data";
      if (!chosen.empty()) paths = fmt::format("code {}", chosen);
    }
    return laid_out(placeholders_.hide(select_members(last_, paths))) + "\n";
  }

  void add_member(const std::string& name, const std::string& role) {
    const std::string& owner = keys_.at("owner");
    const std::string email = name + "@example.com";
    json::Object batch;
    batch["member/" + name] = {{"email", email}, {"role", role}};
    deployment_.call(owner, "apply_settings", deployment_.apply_arguments(owner, batch));
    last_ = deployment_.call(owner, "create_key",
                             {{"class", "person"}, {"name", name}, {"member", email}});
    keys_[name] = last_.at("key").as_string();
    placeholders_.define("<" + name + ".keyId>", std::string(json::text(last_, "id")));
  }

  Deployment deployment_;
  Placeholders placeholders_;
  std::map<std::string, std::string> keys_;
  json::Value last_;
  std::chrono::system_clock::time_point soon_;
};

// The transcript with its comments and commands as they are, and the answers given now.
std::string replayed(std::string transcript) {
  Interpreter interpreter;
  std::string result;
  while (!transcript.empty()) {
    const std::string line = take_until(transcript, "\n");
    if (line.empty() || line.starts_with('#') || line.starts_with("> ")) result += line + "\n";
    if (!line.starts_with("> ")) continue;
    std::string command = line.substr(2);
    while (transcript.starts_with(">  ")) {
      const std::string more = take_until(transcript, "\n");
      result += more + "\n";
      command += " " + more.substr(more.find_first_not_of("> "));
    }
    SCOPED_TRACE(command);
    result += interpreter.run(command);
  }
  return result;
}

class Transcript : public ::testing::TestWithParam<std::string> {};

TEST_P(Transcript, HasTheRecordedAnswers) {
  const std::filesystem::path file = transcript_folder() / (GetParam() + ".txt");
  const std::string answered = replayed(read_file(file));
  if (std::getenv("SETTLED_REWRITE") != nullptr) write_file(file, answered);
  EXPECT_EQ(read_file(file), answered) << "SETTLED_REWRITE=1 records the new answers";
}

INSTANTIATE_TEST_SUITE_P(Scenarios, Transcript, ::testing::ValuesIn(transcript_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace settled::testing
