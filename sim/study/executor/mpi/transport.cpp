#include "study/executor/mpi/transport.h"

#include <mpi.h>

#include <utility>

namespace streamsim {
namespace {

// MPI's default error handler ends the job, so no call here returns a failure.
class MpiTransport : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override { MPI_Finalize(); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::vector<std::string> all_gather(const std::string& message) override {
    const int length = as_count(message.size());
    std::vector<int> lengths(size_);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts;
    std::size_t total = 0;
    for (const int each : lengths) starts.push_back(as_count(std::exchange(total, total + each)));
    std::string joined(total, '\0');
    MPI_Allgatherv(message.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR,
                   MPI_COMM_WORLD);
    std::vector<std::string> messages(size_);
    for (int rank = 0; rank < size_; ++rank) messages[rank] = joined.substr(starts[rank], lengths[rank]);
    return messages;
  }

 private:
  static int as_count(std::size_t bytes) {
    if (!std::in_range<int>(bytes)) MPI_Abort(MPI_COMM_WORLD, MPI_ERR_COUNT);
    return static_cast<int>(bytes);
  }

  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace streamsim

streamsim::Transport* streamsim_open_transport() { return new streamsim::MpiTransport; }
