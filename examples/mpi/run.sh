#!/usr/bin/env bash
# run.sh [FOLDER]: profiles four Open MPI ranks on this machine, and merges their files into one profile.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
command -v mpicxx > /dev/null || "$examples/../bootstrap.sh" --install openmpi-bin libopenmpi-dev
enter_folder mpi "$@"

OMPI_CXX=$(nexus flags --compiler)
export OMPI_CXX
# The ranks talk through shared memory, and may outnumber the cores.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
export OMPI_MCA_rmaps_base_oversubscribe=1
# Open MPI 5 has its own name for the latter.
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi

compile mpicxx -O2 -g -DOMPI_SKIP_MPICXX "$examples/mpi/heat.cpp" -o heat
show mpirun -n 4 ./heat
show nexus merge rank-{0..3}.pb -o all.pb
show nexus top all.pb
