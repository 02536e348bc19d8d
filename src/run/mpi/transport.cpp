#include "run/mpi/transport.hpp"

#include <mpi.h>

#include <list>
#include <stdexcept>
#include <utility>

#include "core/ids.hpp"

namespace foldgrid {
namespace {

bool has_completed(MPI_Request& request) {
  int is_complete = 0;
  MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
  return is_complete != 0;
}

}  // namespace

struct MpiTransport::State {
  struct PendingMessage {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  std::list<PendingMessage> pending_sends;
  std::optional<PendingMessage> pending_receive;
  /// These are members because MPI may still access them after `poll` has thrown.
  std::uint64_t broadcast_size = 0;
  Bytes broadcast_bytes;
};

MpiTransport::MpiTransport() : state_(std::make_unique<State>()) {
  int thread_level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level);
  if (thread_level < MPI_THREAD_FUNNELED) {
    throw std::runtime_error("this MPI library was built without support for threads");
  }
  int rank = 0;
  int rank_count = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  rank_ = narrow<std::uint32_t>(rank);
  rank_count_ = narrow<std::uint32_t>(rank_count);
}

MpiTransport::~MpiTransport() = default;

void MpiTransport::send(std::uint32_t destination, MessageTag tag, Bytes payload) {
  auto& [message, request] = state_->pending_sends.emplace_back();
  message.payload = std::move(payload);
  const auto start_send = tag == MessageTag::kPartialResult ? MPI_Issend : MPI_Isend;
  start_send(message.payload.data(), narrow<int>(message.payload.size()), MPI_BYTE,
             narrow<int>(destination), static_cast<int>(tag), MPI_COMM_WORLD, &request);
}

bool MpiTransport::is_send_queue_empty() {
  auto& pending_sends = state_->pending_sends;
  while (!pending_sends.empty() && has_completed(pending_sends.front().request))
    pending_sends.pop_front();
  return pending_sends.empty();
}

std::optional<Message> MpiTransport::receive() {
  is_send_queue_empty();
  auto& pending_receive = state_->pending_receive;
  if (!pending_receive) {
    int has_message = 0;
    MPI_Status status;
    // An unsuccessful probe drives the MPI progress engine, so the second one may succeed.
    for (int probe = 0; probe < 2 && has_message == 0; ++probe) {
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_message, &status);
    }
    if (has_message == 0) return std::nullopt;
    int byte_count = 0;
    MPI_Get_count(&status, MPI_BYTE, &byte_count);
    pending_receive = State::PendingMessage{.message = {narrow<std::uint32_t>(status.MPI_SOURCE),
                                                        narrow<MessageTag>(status.MPI_TAG),
                                                        Bytes(narrow<std::size_t>(byte_count))}};
    MPI_Irecv(pending_receive->message.payload.data(), byte_count, MPI_BYTE, status.MPI_SOURCE,
              status.MPI_TAG, MPI_COMM_WORLD, &pending_receive->request);
  }
  if (!has_completed(pending_receive->request)) return std::nullopt;
  return std::exchange(pending_receive, std::nullopt).value().message;
}

bool MpiTransport::is_receiving() const { return state_->pending_receive.has_value(); }

void MpiTransport::broadcast(Bytes& bytes, const std::function<void()>& poll) {
  const auto broadcast_buffer = [&](void* data, std::size_t byte_count) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(data, narrow<int>(byte_count), MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    while (!has_completed(request)) poll();
  };
  std::uint64_t& size = state_->broadcast_size;
  Bytes& buffer = state_->broadcast_bytes;
  size = bytes.size();
  buffer.swap(bytes);
  broadcast_buffer(&size, sizeof size);
  buffer.resize(size);
  broadcast_buffer(buffer.data(), size);
  buffer.swap(bytes);
}

void MpiTransport::finalize() { MPI_Finalize(); }

}  // namespace foldgrid
