#include "run/mpi/communicator.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "core/stop.hpp"

namespace foldgrid {
namespace {

using std::chrono::microseconds;

/// The poll interval resets after each message, since a reply is likely, and then doubles.
constexpr microseconds kMinPollInterval{40};
constexpr microseconds kMaxPollInterval{1'000};
/// No rank waits for a worker without a transfer in progress, so it can poll less often.
constexpr microseconds kIdleWorkerPollInterval{8'000};
/// A single rank polls only for the stop flag and the progress display.
constexpr microseconds kSingleRankPollInterval{50'000};
constexpr int kHeartbeatsPerTimeout = 8;

}  // namespace

Communicator::Communicator(const LaunchInfo& launch, Seconds heartbeat_timeout)
    : heartbeat_timeout_(heartbeat_timeout) {
  // A launch can initialize MPI only once, but its script may run several grids.
  if (!launch.has_launcher || launch.rank_count == 1U) return;
  transport_ = std::make_unique<MpiTransport>();
  last_check_time_ = Clock::now();
  if (get_rank() != 0) {
    peers_.emplace_back();
  } else {
    for (std::uint32_t rank = 1; rank < get_rank_count(); ++rank) peers_.push_back({rank});
  }
}

std::string Communicator::describe_rank(std::uint32_t rank) const {
  const auto peer = std::ranges::find(peers_, rank, &Peer::rank);
  if (peer == peers_.end() || peer->host.empty()) return std::format("rank {}", rank);
  return std::format("rank {} on {}", rank, peer->host);
}

void Communicator::send(std::uint32_t destination, MessageTag tag, Bytes payload) {
  transport_->send(destination, tag, std::move(payload));
  poll_interval_ = kMinPollInterval;
}

void Communicator::send_to_peers(MessageTag tag) {
  if (is_closing_) return;
  for (const Peer& peer : peers_) transport_->send(peer.rank, tag);
}

std::optional<Message> Communicator::receive() {
  if (messages_.empty()) return std::nullopt;
  Message message = std::move(messages_.front());
  messages_.pop_front();
  return message;
}

Message Communicator::wait_for_message() {
  while (messages_.empty()) poll();
  return *receive();
}

void Communicator::poll() {
  if (get_rank_count() == 1) {
    wakeup_->wait_for(kSingleRankPollInterval);
    return;
  }
  wakeup_->wait_for(poll_interval_);
  const bool is_idle_worker = get_rank() != 0 && is_send_queue_empty();
  poll_interval_ = std::clamp(poll_interval_ * 2, kMinPollInterval,
                              is_idle_worker ? kIdleWorkerPollInterval : kMaxPollInterval);
  drain_transport();
  if (is_stop_requested() && !std::exchange(has_sent_stop_, true)) send_to_peers(MessageTag::kStop);
  check_heartbeats();
}

void Communicator::drain_transport() {
  while (auto message = transport_->receive()) {
    if (message->tag == MessageTag::kPartialResult) {
      // It may come from another worker, which is not a peer.
      poll_interval_ = kMinPollInterval;
      messages_.push_back(std::move(*message));
      continue;
    }
    Peer& sender = get_peer(message->source);
    sender.last_message_time = active_time_;
    if (message->tag == MessageTag::kHeartbeat) continue;
    poll_interval_ = kMinPollInterval;
    if (message->tag == MessageTag::kStop) {
      request_stop();
    } else if (message->tag == MessageTag::kDisconnect) {
      sender.is_disconnected = true;
    } else if (message->tag == MessageTag::kClose) {
      sender.is_disconnected = true;
      has_failed_rank_ = unpack<bool>(std::move(message->payload));
      if (!is_closing_) throw StopException();
    } else {
      messages_.push_back(std::move(*message));
    }
  }
  if (transport_->is_receiving()) poll_interval_ = std::min(poll_interval_, kMaxPollInterval);
}

void Communicator::check_heartbeats() {
  const Seconds interval = heartbeat_timeout_ / kHeartbeatsPerTimeout;
  const Clock::time_point now = Clock::now();
  active_time_ += std::min<Seconds>(now - std::exchange(last_check_time_, now), interval);
  if (active_time_ - last_heartbeat_time_ < interval) return;
  last_heartbeat_time_ = active_time_;
  send_to_peers(MessageTag::kHeartbeat);
  for (Peer& peer : peers_) {
    const Seconds message_age = active_time_ - peer.last_message_time;
    if (peer.is_disconnected || message_age < heartbeat_timeout_) continue;
    peer.is_disconnected = has_failed_rank_ = true;
    request_stop();
    throw RankTimeoutError(std::format(
        "{} timed out: no message for {:g} s (--rank-timeout); finished cells are saved, so run "
        "the same command again to resume",
        describe_rank(peer.rank), heartbeat_timeout_.count()));
  }
}

void Communicator::broadcast_chunk(Bytes& chunk) {
  // MPI transfers data only during its calls, so poll without sleeping for the expected duration.
  const Clock::time_point spin_deadline = Clock::now() + std::chrono::milliseconds(200);
  transport_->broadcast(chunk, [&] {
    if (Clock::now() < spin_deadline) poll_interval_ = {};
    poll();
  });
}

void Communicator::finalize() {
  if (!transport_) return;
  const auto has_connected_peer = [&] {
    return !std::ranges::all_of(peers_, &Peer::is_disconnected);
  };
  if (get_rank() != 0 && has_connected_peer()) {
    send(0, MessageTag::kDisconnect);
    is_closing_ = true;
  }
  while (!has_failed_rank_ && has_connected_peer()) poll();
  if (get_rank() == 0) {
    is_closing_ = true;
    for (const Peer& peer : peers_) send(peer.rank, MessageTag::kClose, pack(has_failed_rank_));
  }
  if (has_failed_rank_) return;

  // There are no more heartbeats, so SIGALRM ends the wait for a rank that fails from now on.
  alarm(static_cast<unsigned>(std::ceil(heartbeat_timeout_.count())));
  while (!transport_->is_send_queue_empty()) wakeup_->wait_for(kMinPollInterval);
  transport_->finalize();
  alarm(0);
  transport_.reset();
  peers_.clear();
}

}  // namespace foldgrid
