// Heat spreads along a rod that is divided among MPI ranks. Each rank writes a profile of its own.
#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <vector>

namespace {

// The first and last cell mirror the neighbours' edges.
using Rod = std::vector<double>;

void exchange_edges(Rod& rod, int rank, int ranks) {
  const int left = (rank + ranks - 1) % ranks;
  const int right = (rank + 1) % ranks;
  MPI_Sendrecv(&rod[1], 1, MPI_DOUBLE, left, 0, &rod.back(), 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(&rod[rod.size() - 2], 1, MPI_DOUBLE, right, 1, rod.data(), 1, MPI_DOUBLE, left, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void diffuse(Rod& rod) {
  for (size_t i = 1; i + 1 < rod.size(); ++i) rod[i] = (rod[i - 1] + rod[i] + rod[i + 1]) / 3;
}

[[nexus::profile("rank-%q{OMPI_COMM_WORLD_RANK}.pb")]] void step(Rod& rod, int rank, int ranks) {
  exchange_edges(rod, rank, ranks);
  diffuse(rod);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // The division is uneven, so the ranks with less to do wait for the last one.
  Rod rod(size_t{200'000} * static_cast<size_t>(rank + 1), 20.0 * (rank + 1));
  for (int i = 0; i < 100; ++i) step(rod, rank, ranks);

  std::printf("rank %d: %.3f degrees\n", rank,
              std::accumulate(rod.begin(), rod.end(), 0.0) / static_cast<double>(rod.size()));
  MPI_Finalize();
}
