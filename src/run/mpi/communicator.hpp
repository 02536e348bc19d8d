#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "run/background_task.hpp"
#include "run/mpi/transport.hpp"
#include "run/resources.hpp"

namespace foldgrid {

class RankTimeoutError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Messaging between ranks, for the main thread only. While that thread calls
/// `poll` regularly, a stop request on any rank propagates to all ranks, and heartbeats detect
/// failed ranks. A single rank does not use MPI.
class Communicator {
 public:
  using Seconds = std::chrono::duration<double>;

  /// A rank that sends no message within `heartbeat_timeout` is treated as failed.
  Communicator(const LaunchInfo& launch, Seconds heartbeat_timeout);

  [[nodiscard]] std::uint32_t get_rank() const { return transport_ ? transport_->get_rank() : 0; }
  [[nodiscard]] std::uint32_t get_rank_count() const {
    return transport_ ? transport_->get_rank_count() : 1;
  }
  [[nodiscard]] const std::shared_ptr<WakeupEvent>& get_wakeup_event() const { return wakeup_; }

  /// Sets the host name that `describe_rank` includes in error messages.
  void set_host(std::uint32_t rank, const std::string& host) { get_peer(rank).host = host; }
  [[nodiscard]] std::string describe_rank(std::uint32_t rank) const;

  void send(std::uint32_t destination, MessageTag tag, Bytes payload = {});
  bool is_send_queue_empty() { return !transport_ || transport_->is_send_queue_empty(); }
  /// Returns the next message that `poll` has queued, without blocking.
  std::optional<Message> receive();
  Message wait_for_message();

  /// Sleeps until the wakeup event or the end of the poll interval, then queues incoming messages.
  /// If a rank has timed out, requests a stop and throws RankTimeoutError. If rank 0 has closed the
  /// connection unexpectedly, throws StopException.
  void poll();

  /// Copies rank 0's `value`, of any size, to every rank. All ranks must call it.
  template <class Value>
  void broadcast(Value& value) {
    if (get_rank_count() == 1) return;
    const auto broadcast_bytes = [this](Bytes& chunk) { broadcast_chunk(chunk); };
    if (get_rank() == 0) {
      Packer packer(kChunkBytes, broadcast_bytes);
      transfer(packer, value);
      Bytes last_chunk = packer.take_bytes();
      broadcast_bytes(last_chunk);
    } else {
      Unpacker unpacker(broadcast_bytes);
      transfer(unpacker, value);
    }
  }

  /// Waits for all ranks to call it, and finalizes MPI; the rank count is then 1. After a rank has
  /// failed, rank 0 only sends kClose to the others.
  void finalize();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t kChunkBytes = 2U << 20U;

  struct Peer {
    std::uint32_t rank = 0;
    std::string host;
    /// The value of `active_time_` when the last message arrived.
    Seconds last_message_time{};
    bool is_disconnected = false;
  };

  Peer& get_peer(std::uint32_t rank) { return peers_.at(rank - peers_.front().rank); }
  void send_to_peers(MessageTag tag);
  void drain_transport();
  void check_heartbeats();
  void broadcast_chunk(Bytes& chunk);

  std::unique_ptr<MpiTransport> transport_;
  std::shared_ptr<WakeupEvent> wakeup_ = std::make_shared<WakeupEvent>();
  std::deque<Message> messages_;
  std::vector<Peer> peers_;
  std::chrono::microseconds poll_interval_{};

  Seconds heartbeat_timeout_;
  /// Elapsed time, excluding suspension, so that a suspended job does not time out on resuming.
  Seconds active_time_{};
  Seconds last_heartbeat_time_{};
  Clock::time_point last_check_time_;
  bool has_sent_stop_ = false;
  /// Whether this rank has sent its last message.
  bool is_closing_ = false;
  bool has_failed_rank_ = false;
};

}  // namespace foldgrid
