#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "core/serialization.hpp"

namespace foldgrid {

enum class MessageTag : std::uint8_t {
  // Internal to Communicator. kDisconnect is the last message of a worker, and kClose the reply.
  kHeartbeat,
  kStop,
  kDisconnect,
  kClose,
  // The protocol of a run: see run/worker.hpp.
  kResources,
  kStart,
  kReport,
  kGrant,
  kPartialResult,
  kFinish,
};

struct Message {
  std::uint32_t source = 0;
  MessageTag tag = MessageTag::kHeartbeat;
  Bytes payload;
};

/// Initializes MPI, for use by the constructing thread only. No call blocks inside MPI, which would
/// busy-wait and could not be interrupted. Messages between two ranks keep their order.
class MpiTransport {
 public:
  MpiTransport();
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport();

  [[nodiscard]] std::uint32_t get_rank() const { return rank_; }
  [[nodiscard]] std::uint32_t get_rank_count() const { return rank_count_; }

  /// The send of a kPartialResult completes only when its destination has started to receive it.
  void send(std::uint32_t destination, MessageTag tag, Bytes payload = {});
  /// Releases the completed sends, and returns whether none is pending.
  bool is_send_queue_empty();
  /// Returns messages in the order in which their reception started.
  std::optional<Message> receive();
  /// Whether a message has started to arrive.
  [[nodiscard]] bool is_receiving() const;

  /// Copies rank 0's `bytes`, at most 2 GB, to every rank. Calls `poll` until it completes locally.
  void broadcast(Bytes& bytes, const std::function<void()>& poll);

  /// Calls MPI_Finalize, which is collective and so must not be called after a rank has failed.
  void finalize();

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::uint32_t rank_ = 0;
  std::uint32_t rank_count_ = 1;
};

}  // namespace foldgrid
