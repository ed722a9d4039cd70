#pragma once

#include "knobs/base/time.h"
#include "knobs/observation.h"

namespace nictune {

using EntryId = std::int64_t;

enum class Kind {
  apply,       // what an operator asked for
  rollback,    // likewise
  revert,      // a rollback by the confirm timer, or of a trial's step
  restore,     // the agent put back what a reboot lost
  trial_step,  // one candidate of a trial, set live
  external,    // somebody else changed it
  reboot,
  diagnosis,
  trial,
  refusal,
  cancel,     // a fleet run that this node must no longer apply
  fleet,      // on a head: a run
  node_plan,  // on a head: one node's part in a run
};
NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::apply, "apply"},
                                    {Kind::rollback, "rollback"},
                                    {Kind::revert, "revert"},
                                    {Kind::restore, "restore"},
                                    {Kind::trial_step, "trial-step"},
                                    {Kind::external, "external"},
                                    {Kind::reboot, "reboot"},
                                    {Kind::diagnosis, "diagnosis"},
                                    {Kind::trial, "trial"},
                                    {Kind::refusal, "refusal"},
                                    {Kind::cancel, "cancel"},
                                    {Kind::fleet, "fleet"},
                                    {Kind::node_plan, "node-plan"}})

enum class Status {
  recorded,  // not a transaction
  started,   // the intent is durable; writes may have begun
  pending,   // applied, and waits for `confirm`
  applied,
  failed,  // everything is as it was before
  stuck,   // failed, and something is not restored
  partly_undone,
  undone,
  abandoned,  // an operator accepted what was left
};
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::recorded, "recorded"},
                                      {Status::started, "started"},
                                      {Status::pending, "pending"},
                                      {Status::applied, "applied"},
                                      {Status::failed, "failed"},
                                      {Status::stuck, "stuck"},
                                      {Status::partly_undone, "partly-undone"},
                                      {Status::undone, "undone"},
                                      {Status::abandoned, "abandoned"}})

struct Actor {
  std::string login;    // from the kernel: the login uid, else the process's uid
  std::string claimed;  // from the environment or a fleet's head, which can say anything
  bool has_login_uid = false;
  std::string ssh_origin;
  std::string command_line;

  // "alice", or "root (claimed: alice)".
  std::string who() const;
  NICTUNE_JSON(Actor, login, claimed, has_login_uid, ssh_origin, command_line)
};

// A step in an entry's life after its first record.
struct Outcome {
  Status status = Status::recorded;
  std::string note;
  Problems problems;
  Changes remainder;  // what is not where it should be: `before` is what was found, `after` what is wanted
  Json details = Json::object();
  Actor actor;
  Time time;

  NICTUNE_JSON(Outcome, status, note, problems, remainder, details, actor, time)
};

struct Entry {
  Kind kind = Kind::apply;
  Status status = Status::recorded;  // the latest
  Time time;
  std::string host;
  std::string boot_id;
  Actor actor;
  std::string reason;
  std::string run;      // of a fleet or a trial
  std::string summary;  // a few words for lists
  Ports ports;
  Changes changes;
  State snapshot;  // the old values of all that a transaction may disturb
  std::vector<EntryId> undoes;
  Json details = Json::object();  // by kind; docs/journal.md lists them

  // Filled in by the journal.
  EntryId id = 0;
  std::vector<Outcome> outcomes;
  std::string hash;

  NICTUNE_JSON(Entry, kind, status, time, host, boot_id, actor, reason, run, summary, ports, changes, snapshot, undoes,
               details, id, outcomes, hash)
};
using Entries = std::vector<Entry>;

// "rp_time_reset 300 -> 100, mtu 1500 -> 9000": each distinct change of the hardware once.
std::string describe_changes(const Changes& changes);

// Who made the entry's changes. Whoever happened to notice an external change did not make it.
Actor author_of(Kind kind, const Actor& actor);

std::string sha256(std::string_view bytes);

}  // namespace nictune
