#include "tests/cluster/scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(nfs_test)

/// Runs a script in which `on_nfs [VARIABLE=VALUE...] COMMAND...` injects the faults of
/// tests/preload/nfs_faults.cpp into the directory `nfs`.
std::string run_nfs_scenario(const std::string& script) {
  return run_scenario(ScratchDirectory(), R"sh(
    on_nfs() {
      env LD_PRELOAD="$BUILD/tests/libnfs_faults.so" NFS_ROOT="$(pwd -P)/nfs" NFS_HOOK_INDEX=1 \
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" "$@"
    }
    # write_remote_lease HEARTBEAT_AGE_SECONDS
    write_remote_lease() {
      local directory=nfs/r.h5.logs/lease/0123456789abcdef
      rm -rf nfs/r.h5.logs/lease
      mkdir -p "$directory"
      printf 'host=node7\npid=42\n' >"$directory/owner"
      touch -d "$1 seconds ago" "$directory/owner"
    }
    # Leaves nfs/r.h5 with about half of its cells, which are all in a log.
    write_partial_results() {
      expect_status 137 on_nfs NFS_HOOK_PATTERN='rename */r.h5' NFS_HOOK_INDEX=2 \
        NFS_HOOK_COMMAND='kill -KILL $PPID' foldgrid run sweep.toml -o nfs/r.h5 --threads 1
      local log=(nfs/r.h5.logs/*.log)
      truncate --size=$(($(stat --format=%s "$log") / 2)) "$log"
    }
    mkdir nfs
    write_sweep 60 3
    sed -i '/ablation/,+1d' sweep.toml
    write_reference
  )sh" + script);
}

BOOST_AUTO_TEST_CASE(a_reader_is_consistent_when_another_host_merges_before_any_of_its_calls) {
  const std::string counts = run_nfs_scenario(R"sh(
    write_partial_results
    write_remote_lease 90
    cp -a nfs partial
    foldgrid run sweep.toml -o nfs/r.h5 >/dev/null
    mv nfs merged
    reset_directory() { rm -rf nfs merge_done && cp -a partial nfs; }
    merge='cp merged/r.h5 nfs/new && mv nfs/new nfs/r.h5 && rm -r nfs/r.h5.logs && touch merge_done'

    # check_reader CALL_STRIDE ARG...
    check_reader() {
      local index partial_output merged_output output partial_count=0 merged_count=0
      reset_directory
      partial_output=$(foldgrid "${@:2}")
      sh -c "$merge"
      merged_output=$(foldgrid "${@:2}")
      [[ $partial_output != "$merged_output" ]] || fail "$2 does not show the merge"
      for ((index = 1; ; index += $1)); do
        reset_directory
        output=$(on_nfs NFS_HOOK_PATTERN='*' NFS_HOOK_INDEX=$index NFS_HOOK_COMMAND="$merge" \
          foldgrid "${@:2}") || fail "$2 failed after a merge before call $index"
        [[ -e merge_done ]] || break
        case $output in
          "$partial_output") ((++partial_count)) ;;
          "$merged_output") ((++merged_count)) ;;
          *) fail "$2 mixed two states after a merge before call $index" ;;
        esac
      done
      echo "$2: partial $((partial_count > 0)), merged $((merged_count > 0))"
    }
    check_reader 1 export nfs/r.h5 predictions
    check_reader 3 status nfs/r.h5
    check_reader 5 report nfs/r.h5)sh");
  BOOST_TEST(contains_substrings(
      counts, {"export: partial 1, merged 1", "report: partial 1, merged 1", "merged 1\nreport"}));
}

BOOST_AUTO_TEST_CASE(a_reader_follows_an_extended_grid_but_rejects_other_cells) {
  const std::string log = run_nfs_scenario(R"sh(
    write_partial_results
    cp -a nfs partial
    reference_checksum=$(get_prediction_checksum nfs/r.h5)
    # export_during_run GRID: another host runs GRID just after the export has replayed the logs.
    export_during_run() {
      local index
      for ((index = 1; ; index++)); do
        rm -rf nfs && cp -a partial nfs
        on_nfs NFS_HOOK_PATTERN='read *.log' NFS_HOOK_INDEX=$index \
          NFS_HOOK_COMMAND="foldgrid run $1 -o nfs/r.h5 >/dev/null 2>&1" \
          foldgrid export nfs/r.h5 predictions >export.tsv || return
        [[ $(cksum <export.tsv) == $(get_prediction_checksum nfs/r.h5) ]] || return 0
        ((index < 10)) || fail "the export never read a replaced file"
      done
    }
    sed 's/^c = \[/&0.001, /' sweep.toml >extended.toml
    export_during_run extended.toml
    [[ $(cksum <export.tsv) == "$reference_checksum" ]] || fail "the export mixed two grids"
    sed 's/^a = "a"/a = "a \& b"/' sweep.toml >edited.toml
    expect_status 2 export_during_run edited.toml 2>&1
    expect_status 2 on_nfs NFS_STALE_PATTERN='read *.h5' foldgrid report nfs/r.h5 2>&1)sh");
  BOOST_TEST(count_occurrences(log, "another host replaced or removed the results file") == 2U);
}

BOOST_AUTO_TEST_CASE(a_run_restores_a_results_file_that_another_host_removes) {
  const std::string log = run_nfs_scenario(R"sh(
    on_nfs NFS_HOOK_PATTERN='open *.log' NFS_HOOK_COMMAND='rm nfs/r.h5' \
      foldgrid run sweep.toml -o nfs/r.h5 2>&1
    expect_reference_predictions nfs/r.h5
    [[ $(ls nfs) == r.h5 ]])sh");
  BOOST_TEST(contains_substrings(log, {"removed during the run, and was restored"}));
}

BOOST_AUTO_TEST_CASE(a_lease_that_another_host_releases_during_the_check_is_acquired) {
  run_nfs_scenario(R"sh(
    for pattern in 'list */lease' 'read */owner'; do
      write_remote_lease 0
      on_nfs NFS_HOOK_PATTERN="$pattern" NFS_HOOK_COMMAND='rm -r nfs/r.h5.logs/lease' \
        foldgrid run sweep.toml -o nfs/r.h5
      expect_reference_predictions nfs/r.h5
    done)sh");
}

BOOST_AUTO_TEST_CASE(heartbeats_are_aged_by_the_clock_of_the_server) {
  const std::string log = run_nfs_scenario(R"sh(
    write_partial_results
    for skew in 3600 -3600; do
      write_remote_lease 0
      on_nfs NFS_CLOCK_SKEW_SECONDS=$skew foldgrid status nfs/r.h5 >status.log
      grep -q 'running, as process 42' status.log || fail "a new heartbeat expired at skew $skew"
      awk '$1 == "rate:" { exit $2 < 0.02 }' status.log || fail "the rate includes the skew"
      expect_status 2 on_nfs NFS_CLOCK_SKEW_SECONDS=$skew foldgrid run sweep.toml -o nfs/r.h5
      write_remote_lease 90
      on_nfs NFS_CLOCK_SKEW_SECONDS=$skew foldgrid status nfs/r.h5 >status.log
      grep -q 'no run is active' status.log || fail "an old heartbeat is valid at skew $skew"
    done
    on_nfs NFS_CLOCK_SKEW_SECONDS=-3600 foldgrid run sweep.toml -o nfs/r.h5 2>&1)sh");
  BOOST_TEST(contains_substrings(log, {"took over the lease of process 42 on node7"}));
}

BOOST_AUTO_TEST_CASE(a_rename_that_took_effect_is_not_reported_as_failed) {
  const std::string log = run_nfs_scenario(R"sh(
    write_remote_lease 90
    on_nfs NFS_RETRANSMIT_RENAMES=1 NFS_HOOK_PATTERN='open *.log' \
      NFS_HOOK_COMMAND='echo other >nfs/new && mv nfs/new nfs/r.h5' \
      foldgrid run sweep.toml -o nfs/r.h5 >/dev/null
    expect_reference_predictions nfs/r.h5
    on_nfs NFS_RETRANSMIT_RENAMES=1 foldgrid report nfs/r.h5 -o nfs/report.txt
    expect_status 1 on_nfs NFS_STALE_PATTERN='rename *' \
      foldgrid report nfs/r.h5 -o nfs/report.txt 2>&1
    LC_ALL=C ls -A nfs)sh");
  BOOST_TEST(contains_substrings(log, {"cannot write", "\nr.1.h5\nr.h5\nreport.txt\n"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
